package causes;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Bad input reported by an exception or by a value. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Parsing {
    int[] digits = {1, 2, -1, 4, 5, 6, -1, 8};
    int[] valid = {1, 2, 3, 4, 5, 6, 7, 8};

    static int checked(int digit) {
        if (digit < 0) {
            throw new IllegalArgumentException();
        }
        return digit;
    }

    static int total(int[] digits) {
        int total = 0;
        for (int digit : digits) {
            try {
                total += checked(digit);
            } catch (IllegalArgumentException e) {
                total--;
            }
        }
        return total;
    }

    @Benchmark
    public int throwing() {
        return total(digits);
    }

    @Benchmark
    public int neverThrowing() {
        return total(valid);
    }

    @Benchmark
    public int returning() {
        int total = 0;
        for (int digit : digits) {
            total += digit < 0 ? -1 : digit;
        }
        return total;
    }
}
