package causes;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** The same loads, from a table that fits the cache or does not. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Hops {
    @Param({"512", "16777216"})
    int size;

    int[] next;
    int at;

    @Setup
    public void link() {
        next = new int[size];
        Random random = new Random(9);
        for (int i = 1; i < size; i++) {
            int other = random.nextInt(i);
            next[i] = next[other];
            next[other] = i;
        }
    }

    @Benchmark
    public int hop() {
        int place = at;
        for (int i = 0; i < 500; i++) {
            place = next[place];
        }
        return at = place;
    }
}
