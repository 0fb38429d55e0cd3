"""What the instructions are: flow, loops, scopes, calls and idioms. Nothing here reads a sample."""
