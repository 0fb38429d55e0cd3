"""Tables of scores: JMH's own, its CSV files, and what people make of them."""
