package advice;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Each value passes more small methods than C2 inlines into each other. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Wrappers {
    int[] values = new int[1024];

    @Benchmark
    public int sum() {
        int sum = 0;
        for (int value : values) sum += wrap1(value);
        return sum;
    }

    static int wrap1(int value) { return wrap2(value) + 1; }
    static int wrap2(int value) { return wrap3(value) + 1; }
    static int wrap3(int value) { return wrap4(value) + 1; }
    static int wrap4(int value) { return wrap5(value) + 1; }
    static int wrap5(int value) { return wrap6(value) + 1; }
    static int wrap6(int value) { return wrap7(value) + 1; }
    static int wrap7(int value) { return wrap8(value) + 1; }
    static int wrap8(int value) { return wrap9(value) + 1; }
    static int wrap9(int value) { return wrap10(value) + 1; }
    static int wrap10(int value) { return wrap11(value) + 1; }
    static int wrap11(int value) { return wrap12(value) + 1; }
    static int wrap12(int value) { return wrap13(value) + 1; }
    static int wrap13(int value) { return wrap14(value) + 1; }
    static int wrap14(int value) { return wrap15(value) + 1; }
    static int wrap15(int value) { return wrap16(value) + 1; }
    static int wrap16(int value) { return wrap17(value) + 1; }
    static int wrap17(int value) { return wrap18(value) + 1; }
    static int wrap18(int value) { return wrap19(value) + 1; }
    static int wrap19(int value) { return wrap20(value) + 1; }
    static int wrap20(int value) { return value * 3; }
}
