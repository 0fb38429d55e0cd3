package advice;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Optimisations of C2 that a flag turns off. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Favours {
    int[] codes = new Random(1).ints(256, 0, 24).toArray();
    int[] missing;
    int value = 3;

    @Benchmark
    public int jumpTable() {
        int sum = 0;
        for (int code : codes) {
            switch (code) {
                case 0: sum += 3; break;
                case 1: sum ^= 10; break;
                case 2: sum -= 17; break;
                case 3: sum += 24; break;
                case 4: sum ^= 31; break;
                case 5: sum -= 38; break;
                case 6: sum += 45; break;
                case 7: sum ^= 52; break;
                case 8: sum -= 59; break;
                case 9: sum += 66; break;
                case 10: sum ^= 73; break;
                case 11: sum -= 80; break;
                case 12: sum += 87; break;
                case 13: sum ^= 94; break;
                case 14: sum -= 101; break;
                case 15: sum += 108; break;
                case 16: sum ^= 115; break;
                case 17: sum -= 122; break;
                case 18: sum += 129; break;
                case 19: sum ^= 136; break;
                case 20: sum -= 143; break;
                case 21: sum += 150; break;
                case 22: sum ^= 157; break;
                default: sum *= 3;
            }
        }
        return sum;
    }

    @Benchmark
    public int reusedException() {
        try {
            return missing.length;
        } catch (NullPointerException e) {
            return value;
        }
    }

    @Benchmark
    public int removedLock() {
        synchronized (new Object()) {
            return value * value;
        }
    }
}
