"""Text to model, through the grammars."""
