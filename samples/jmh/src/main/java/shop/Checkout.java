package shop;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Benchmarks of {@link Orders}, which the live tests make slower. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Checkout {
    long order = 4711;
    String sku = "ABC-1234";

    @Benchmark
    public long sign() {
        return Orders.sign(order);
    }

    @Benchmark
    public boolean isValid() {
        return Orders.isValid(sku);
    }
}
