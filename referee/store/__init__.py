"""The results folder: one SQLite file, in which nothing is ever changed or deleted."""
