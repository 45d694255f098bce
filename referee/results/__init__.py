"""What was planned and played: its names and digests, its store, and its statistics."""
