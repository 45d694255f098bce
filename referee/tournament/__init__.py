"""From a config to stored results, and back: schedule, plan, run and audit."""
