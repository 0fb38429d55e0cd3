package advice;

import org.openjdk.jmh.annotations.*;

/** Its own options would overrule those that a recording puts first. */
@State(Scope.Thread)
@Fork(jvmArgsAppend = {"-Xmx256m", "-XX:TieredStopAtLevel=4"})
public class Forked {
    int value = 7;

    @Benchmark
    public int square() {
        return value * value;
    }
}
