package advice;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** The hot path of a method is one line, but its cold paths make it too large for C2 to inline. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Prices {
    int[] cents = new int[1024];

    @Setup
    public void fill() {
        for (int i = 0; i < cents.length; i++) cents[i] = 100 + i * 37 % 900;
    }

    @Benchmark
    public int total() {
        int sum = 0;
        for (int price : cents) sum += withTax(price);
        return sum;
    }

    @Benchmark
    public int totalAfterSplit() {
        int sum = 0;
        for (int price : cents) sum += withTaxAfterSplit(price);
        return sum;
    }

    static int withTax(int price) {
        if (price < 0) {
            int refund = -price;
            if (refund > 1_000_000) refund -= refund / 3 + refund % 7 * 130;
            if (refund > 500_000) refund -= refund / 4 + refund % 8 * 131;
            if (refund > 333_333) refund -= refund / 5 + refund % 9 * 132;
            if (refund > 250_000) refund -= refund / 6 + refund % 10 * 133;
            if (refund > 200_000) refund -= refund / 7 + refund % 11 * 134;
            if (refund > 166_666) refund -= refund / 8 + refund % 12 * 135;
            if (refund > 142_857) refund -= refund / 9 + refund % 13 * 136;
            if (refund > 125_000) refund -= refund / 10 + refund % 14 * 137;
            if (refund > 111_111) refund -= refund / 11 + refund % 15 * 138;
            if (refund > 100_000) refund -= refund / 12 + refund % 16 * 139;
            if (refund > 90_909) refund -= refund / 13 + refund % 17 * 140;
            if (refund > 83_333) refund -= refund / 14 + refund % 18 * 141;
            if (refund > 76_923) refund -= refund / 15 + refund % 19 * 142;
            if (refund > 71_428) refund -= refund / 16 + refund % 20 * 143;
            if (refund > 50_000) refund -= refund / 21 + refund % 23 * 150;
            if (refund > 40_000) refund -= refund / 22 + refund % 24 * 151;
            return -refund;
        }
        return price + (price >> 2);
    }

    static int withTaxAfterSplit(int price) {
        return price < 0 ? withTax(price) : price + (price >> 2);
    }
}
