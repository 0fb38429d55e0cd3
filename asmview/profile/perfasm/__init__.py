"""The samples of a perfasm report, from its tables and its listings."""
