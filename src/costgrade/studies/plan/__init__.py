"""From a plan's entries and the files that it names to a programme that can be simulated."""
