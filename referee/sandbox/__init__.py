"""Confining and measuring a stranger's processes. Linux-only calls stay inside this package."""
