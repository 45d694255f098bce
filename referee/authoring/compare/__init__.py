"""`referee compare`: is one bot better than another?"""
