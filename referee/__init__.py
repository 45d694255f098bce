"""A tournament referee for Valepaska bots. docs/commands.md lists the public Python names."""

__version__ = "0.2.0"
