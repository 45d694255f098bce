"""From a submission's source to something that this machine can start."""
