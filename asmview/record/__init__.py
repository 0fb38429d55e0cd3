"""Runs JMH on a JVM, and checks what the machine can do."""
