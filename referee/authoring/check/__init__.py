"""`referee check`: does a bot keep to the protocol and the limits?"""
