"""Valepaska as docs/rules.md states it. No I/O, clock or randomness: a game is given its deck.

Bots get a copy of this package, so it keeps to Python 3.8 and imports nothing from outside.
"""
