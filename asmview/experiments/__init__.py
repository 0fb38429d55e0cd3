"""Which runs to make, in which order and when to stop, and what they prove."""
