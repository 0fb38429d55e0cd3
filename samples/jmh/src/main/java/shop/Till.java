package shop;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Prints a receipt for four items. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Till {
    String[] skus = {"TEA-1042", "MUG-0007", "JAM-3310", "PEN-2205"};
    long[] cents = {450, 1299, 305, 180};

    @Benchmark
    public String receipt() {
        return Receipts.print(skus, cents);
    }
}
