package causes;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Work that the JIT drops, because nothing uses its result. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Unused {
    long seed = 77;
    int rounds = 200;

    static long stir(long x) {
        x = (x ^ (x >>> 31)) * 0x7fb5d329728ea185L;
        x = (x ^ (x >>> 27)) * 0x81dadef4bc2dd44dL;
        x = (x ^ (x >>> 33)) * 0x7fb5d329728ea185L;
        return x ^ (x >>> 29);
    }

    @Benchmark
    public long returned() {
        return stir(stir(seed));
    }

    @Benchmark
    public void dropped() {
        stir(stir(seed));
    }

    @Benchmark
    public long little() {
        return seed + 1;
    }

    @Benchmark
    public int looped() {
        int total = 0;
        for (int i = 0; i < rounds; i++) {
            total = total * 3 + i;
        }
        return total;
    }

    @Benchmark
    public int counted() {
        int total = 0;
        for (int i = 0; i < rounds; i++) {
            total += 3;
        }
        return total;
    }
}
