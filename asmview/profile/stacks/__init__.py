"""Turns call stacks into samples of the timed work, whichever sampler took them."""
