"""What a command returns: one run, a comparison, a series of them, and the gate."""
