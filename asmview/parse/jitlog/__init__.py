"""JMH's saved files, perf's samples and HotSpot's log, and the trees of -XX:+PrintInlining."""
