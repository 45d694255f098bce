"""Measurements that are too slow or too noisy for tests. Run each with `python -m`."""
