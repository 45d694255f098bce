"""Who plays whom, in which seats and in what order. No I/O."""
