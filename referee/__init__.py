"""A tournament referee for Valepaska bots. No Python name but `__version__` is public."""

__version__ = "0.1.0"
