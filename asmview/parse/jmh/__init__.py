"""JMH's logs, tables and result files."""
