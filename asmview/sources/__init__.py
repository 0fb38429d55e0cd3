"""A path, standard input, a URL or a gist, to named text."""
