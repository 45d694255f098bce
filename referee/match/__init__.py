"""One table: deals, players, clocks and faults."""
