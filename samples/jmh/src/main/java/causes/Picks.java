package causes;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** A choice that depends on the data. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Picks {
    /** The percentage of values for which the condition holds. */
    @Param({"50", "0"})
    int odds;

    int[] values = new int[200_000];

    @Setup
    public void fill() {
        Random random = new Random(5);
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextInt(100) < odds ? 900 + random.nextInt(99) : random.nextInt(99);
        }
    }

    @Benchmark
    public int pick() {
        int total = 0;
        for (int value : values) {
            if (value > 500) {
                total ^= value;
            }
        }
        return total;
    }
}
