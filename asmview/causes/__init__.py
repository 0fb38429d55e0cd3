"""Why one side is faster: a rule for each kind of cause, the search through them, and the ranking."""
