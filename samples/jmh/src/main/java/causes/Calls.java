package causes;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Calls that are inlined, or not. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Calls {
    interface Step {
        int apply(int value);
    }

    static final class Up implements Step {
        public int apply(int value) {
            return value + 3;
        }
    }

    static final class Down implements Step {
        public int apply(int value) {
            return value - 1;
        }
    }

    static final class Flip implements Step {
        public int apply(int value) {
            return value ^ 9;
        }
    }

    @Param({"1", "3"})
    int classes;

    Step[] steps = new Step[300];
    int depth = 200;

    @Setup
    public void fill() {
        Step[] kinds = {new Up(), new Down(), new Flip()};
        for (int i = 0; i < steps.length; i++) {
            steps[i] = kinds[i % classes];
        }
    }

    static int descend(int depth) {
        return depth == 0 ? 1 : descend(depth - 1) ^ depth;
    }

    @Benchmark
    public int dispatch() {
        int value = 0;
        for (Step step : steps) {
            value = step.apply(value);
        }
        return value;
    }

    @Benchmark
    public int recurse() {
        return descend(depth);
    }
}
