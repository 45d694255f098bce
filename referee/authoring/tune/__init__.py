"""`referee tune`: which arguments make a bot play best?"""
