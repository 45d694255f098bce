"""Finding entries that share code. `search` is the way in."""
