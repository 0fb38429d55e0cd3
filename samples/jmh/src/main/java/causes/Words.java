package causes;

import java.util.regex.Pattern;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** Two ways to the same answer, one of them through much more library code. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Words {
    static final Pattern DIGITS = Pattern.compile("[0-9]+(-[0-9]+)*");
    String text = "2024-0101-555-0199-42";

    @Benchmark
    public boolean byPattern() {
        return DIGITS.matcher(text).matches();
    }

    @Benchmark
    public boolean byHand() {
        boolean digit = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '-' ? !digit : c < '0' || c > '9') {
                return false;
            }
            digit = c != '-';
        }
        return digit;
    }
}
