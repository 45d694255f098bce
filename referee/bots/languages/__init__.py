"""All that is known of each programming language, in a module of its own.

A module defines `LANGUAGE`: the endings, tools, commands, project files, packages and known
failures. `language.py` explains each field, `known.py` lists the modules, and `common/` has what
they share. To add a language, write its module, list it, and add it to the manual's table.
"""
