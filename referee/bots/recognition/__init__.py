"""From a submission's files to its main file and commands. `recognise` is the way in."""
