"""The synthetic heads behind `facegcn demo`."""
