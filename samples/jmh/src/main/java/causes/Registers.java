package causes;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** More live values than there are registers. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Registers {
    int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12;
    int m = 13, n = 14, o = 15, p = 16, q = 17, r = 18, s = 19, t = 20, u = 21, v = 22, w = 23, x = 24;
    volatile int fence;

    @Benchmark
    public void rotate() {
        int a = this.a, b = this.b, c = this.c, d = this.d, e = this.e, f = this.f, g = this.g, h = this.h;
        int i = this.i, j = this.j, k = this.k, l = this.l, m = this.m, n = this.n, o = this.o, p = this.p;
        int q = this.q, r = this.r, s = this.s, t = this.t, u = this.u, v = this.v, w = this.w, x = this.x;
        int read = fence;
        this.a = x + read;
        this.b = w; this.c = v; this.d = u; this.e = t; this.f = s; this.g = r; this.h = q; this.i = p;
        this.j = o; this.k = n; this.l = m; this.m = l; this.n = k; this.o = j; this.p = i; this.q = h;
        this.r = g; this.s = f; this.t = e; this.u = d; this.v = c; this.w = b; this.x = a;
    }
}
