"""The game as people read and type it. Bots get no copy of this package."""
