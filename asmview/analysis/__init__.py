"""One report to routines, lines, loops and problems; one counter block to metrics."""
