"""Call stacks as text: collapsed, or as -prof stack and -prof async print them."""
