"""Grounds to look for teams and copies, for the organiser's eyes only."""
