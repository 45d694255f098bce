"""Valepaska as docs/rules.md states it. No I/O, clock or randomness: a game is given its deck."""
