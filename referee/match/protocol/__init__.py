"""The lines that pass between referee and bot, as docs/protocol.md states them. No I/O."""
