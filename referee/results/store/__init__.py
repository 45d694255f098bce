"""The results folder: one SQLite file, in which no game is ever changed or deleted."""
