"""The Docker backend: a container for each bot process."""
