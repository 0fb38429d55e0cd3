"""Where the samples are: routines, lines, loops, costs and problems."""
