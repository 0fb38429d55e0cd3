package causes;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Allocation, reference stores, class checks and locks: what each collector and JDK compiles its own way. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Heap {
    static final class Pair {
        final int left, right;

        Pair(int left, int right) {
            this.left = left;
            this.right = right;
        }
    }

    static final Object SHARED = new Object();
    final Object lock = new Object();
    Object[] from = new Object[512], to = new Object[512];
    Object[] kept = new Object[1 << 21];
    int count, slot;

    @Setup
    public void fill() {
        for (int i = 0; i < from.length; i++) {
            from[i] = i % 4 == 0 ? "text" : new Pair(i, i);
        }
    }

    @Benchmark
    public void store() {
        for (int i = 0; i < from.length; i++) {
            to[i] = from[from.length - 1 - i];
        }
    }

    @Benchmark
    public int check() {
        int pairs = 0;
        for (Object each : from) {
            if (each instanceof Pair) {
                pairs += ((Pair) each).left;
            }
        }
        return pairs;
    }

    @Benchmark
    public Object one() {
        return new Pair(count, slot);
    }

    @Benchmark
    public Object four() {
        return new Object[] {new Pair(count, 1), new Pair(count, 2), new Pair(count, 3)};
    }

    @Benchmark
    public int local() {
        Pair pair = new Pair(count, slot);
        return pair.left + pair.right;
    }

    @Benchmark
    public void retain() {
        kept[slot++ & kept.length - 1] = new long[6];
    }

    @Benchmark
    public Object grid() {
        return new int[8 + count][8];
    }

    @Benchmark
    public int lockOnce() {
        synchronized (lock) {
            return ++slot;
        }
    }

    @Benchmark
    public int lockThrice() {
        return lockOnce() + lockOnce() + lockOnce();
    }

    @Benchmark
    @Threads(2)
    public int contend() {
        synchronized (SHARED) {
            return ++slot;
        }
    }
}
