"""Ratings, their intervals, and the test behind `compare`. Nothing here does I/O."""
