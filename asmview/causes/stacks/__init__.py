"""Causes that call stacks show: where a gap arises, and the line that hands the most time away."""
