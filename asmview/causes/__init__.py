"""Why one side is faster: a rule for each kind of cause, and their ranking."""
