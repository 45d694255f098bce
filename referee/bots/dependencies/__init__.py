"""Packages from registries, fetched without giving a stranger's code the network.

A package manager obeys a project's settings and runs its scripts, so none is ever pointed at a
submission. Names and versions are read here, and written into a manifest of our own.
"""
