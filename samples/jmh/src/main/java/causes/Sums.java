package causes;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Loops over one array. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Sums {
    int[] ints = new Random(1).ints(2048, 1, 1 << 20).toArray();
    long[] longs = new Random(2).longs(2048).toArray();
    double[] doubles = new Random(3).doubles(2048, 0.999, 1.001).toArray();
    int buckets = 1021;
    int otherBuckets = 509;

    @Benchmark
    public int byField() {
        int total = 0;
        for (int value : ints) {
            total ^= value / buckets;
        }
        return total;
    }

    @Benchmark
    public int byOtherField() {
        int total = 0;
        for (int value : ints) {
            total ^= value / otherBuckets + 1;
        }
        return total;
    }

    @Benchmark
    public int byConstant() {
        int total = 0;
        for (int value : ints) {
            total ^= value / 1021;
        }
        return total;
    }

    @Benchmark
    public int leadingZeros() {
        int total = 0;
        for (long value : longs) {
            total += Long.numberOfLeadingZeros(value | 1L << 62);
        }
        return total;
    }

    @Benchmark
    public long reversed() {
        long total = 0;
        for (long value : longs) {
            total ^= Long.reverseBytes(value);
        }
        return total;
    }

    @Benchmark
    public double oneProduct() {
        double product = 1;
        for (int i = 0; i < doubles.length; i++) {
            product *= doubles[i];
        }
        return product;
    }

    @Benchmark
    public double fourProducts() {
        double a = 1, b = 1, c = 1, d = 1;
        for (int i = 0; i < doubles.length - 3; i += 4) {
            a *= doubles[i];
            b *= doubles[i + 1];
            c *= doubles[i + 2];
            d *= doubles[i + 3];
        }
        return a * b * c * d;
    }

    @Benchmark
    public void increment() {
        for (int i = 0; i < ints.length; i++) {
            ints[i] ^= 5;
        }
    }
}
