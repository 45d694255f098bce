"""All that the referee knows of each programming language."""
