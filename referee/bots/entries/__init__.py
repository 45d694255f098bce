"""From what people sent to bots: finding entries, unpacking them, and telling how they run."""
