"""The hot loops of a profile."""
