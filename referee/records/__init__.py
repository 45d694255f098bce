"""Frozen values that travel between processes and into the store.

Stored ones are a file format: a field may be added at the end, with a default. Any other change
needs a new format version and a migration in `referee.store`.
"""
