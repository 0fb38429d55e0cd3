package causes;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** The same sum, in the order in which the cells lie in memory or across it. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class Grid {
    static final int SIZE = 2048;

    int[][] cells = new int[SIZE][SIZE];

    @Benchmark
    public long byRow() {
        long sum = 0;
        for (int row = 0; row < SIZE; row++) {
            for (int column = 0; column < SIZE; column++) {
                sum += cells[row][column];
            }
        }
        return sum;
    }

    @Benchmark
    public long byColumn() {
        long sum = 0;
        for (int column = 0; column < SIZE; column++) {
            for (int row = 0; row < SIZE; row++) {
                sum += cells[row][column];
            }
        }
        return sum;
    }
}
