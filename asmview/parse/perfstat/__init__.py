"""The output of perf stat and time."""
