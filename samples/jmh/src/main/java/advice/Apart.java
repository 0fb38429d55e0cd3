package advice;

import org.openjdk.jmh.annotations.*;

/** No single JMH command can add a flag to both of these and leave each its own options. */
@State(Scope.Thread)
public class Apart {
    int value = 7;

    @Benchmark
    @Fork(jvmArgsPrepend = "-Dfirst=square", jvmArgsAppend = "-Xmx128m")
    public int square() {
        return value * value;
    }

    @Benchmark
    @Fork(jvmArgsPrepend = "-Dfirst=cube", jvmArgsAppend = "-Xmx256m")
    public int cube() {
        return value * value * value;
    }
}
