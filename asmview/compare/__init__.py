"""Two sides against each other: pairs, scores, differences in cost, and aligned code."""
