"""Folders that the organiser passes on: the handout, feedback and sources."""
