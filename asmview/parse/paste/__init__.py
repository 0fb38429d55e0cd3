"""Undoes what copying and pasting does to a text."""
