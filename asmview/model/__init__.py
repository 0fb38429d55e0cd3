"""What was printed, as frozen types. Nothing here is inferred."""
