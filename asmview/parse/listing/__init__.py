"""Disassembly and hex dumps, with the samples beside them."""
