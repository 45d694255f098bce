"""From a stranger's files to a running process: submissions, builds and pipes."""
