"""perf stat and perfnorm: metrics, and the causes of a change."""
