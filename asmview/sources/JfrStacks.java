import java.io.BufferedWriter;
import java.io.FileWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.EventType;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/**
 * Writes the call stacks of a .jfr file into a second file, as stacks.lark describes them.
 * It looks only at the events that are named here,
 * so no environment variable, property, argument, path or host gets into the text.
 * It runs on JDK 11, and has no lambdas, which would slow its start.
 */
public class JfrStacks {
    /** The status for a file that cannot be read. The launcher's own failures end with 1. */
    private static final int DAMAGED = 3;
    private static final long DEFAULT_CPU_NANOS = 10_000_000, DEFAULT_WALL_NANOS = 50_000_000;
    private static final int CHUNK_SIZE_AT = 8, CHUNK_NANOS_AT = 40;
    /** What async-profiler gives as the descriptor of a function that is not Java's. */
    private static final String NO_DESCRIPTOR = "()L;";
    private static final Map<String, String> MARKS = Map.of(
        "Interpreted", "_[0]", "C1 compiled", "_[1]", "JIT compiled", "_[j]", "Inlined", "_[i]", "Native", "_[n]");
    private static final Map<String, String> WAITS = Map.of(
        "jdk.ThreadSleep", "sleep", "jdk.ThreadPark", "park",
        "jdk.JavaMonitorEnter", "monitor", "jdk.JavaMonitorWait", "wait",
        "jdk.FileRead", "file", "jdk.FileWrite", "file", "jdk.FileForce", "file",
        "jdk.SocketRead", "socket", "jdk.SocketWrite", "socket");
    private static final Map<String, String> PRIMITIVES = Map.of(
        "B", "byte", "C", "char", "D", "double", "F", "float", "I", "int", "J", "long", "S", "short", "Z", "boolean");
    private static final Map<String, Long> NANOS = Map.of("ns", 1L, "us", 1_000L, "ms", 1_000_000L, "s", 1_000_000_000L);

    /** The weight of each thread, stack and ending. */
    private static final class Weights extends LinkedHashMap<List<String>, Long> {
        void add(List<String> key, long weight) {
            put(key, getOrDefault(key, 0L) + weight);
        }

        void addAll(Weights other) {
            for (Map.Entry<List<String>, Long> each : other.entrySet()) {
                add(each.getKey(), each.getValue());
            }
        }
    }

    private final Weights stateless = new Weights(), withState = new Weights(), wall = new Weights();
    private final Weights inNative = new Weights(), waits = new Weights();
    private final Weights buffers = new Weights(), sampledObjects = new Weights();
    private final Map<String, RecordedEvent> firstObjects = new HashMap<>();
    private final List<Long> pauses = new ArrayList<>();
    private final Map<Long, String> eventNames = new HashMap<>();
    private final Map<String, String> settings = new HashMap<>();
    private final Map<RecordedStackTrace, String> traces = new IdentityHashMap<>();
    private final Map<RecordedMethod, String> methods = new IdentityHashMap<>();
    private final Map<RecordedThread, String> threads = new IdentityHashMap<>();

    public static void main(String[] args) throws IOException {
        JfrStacks stacks = new JfrStacks();
        long nanos = 0;
        try {
            nanos = duration(args[0]);
            stacks.read(Path.of(args[0]));
        } catch (IOException | RuntimeException | InternalError damage) {
            System.exit(DAMAGED);
        }
        try (Writer out = new BufferedWriter(new FileWriter(args[1], StandardCharsets.UTF_8), 1 << 16)) {
            stacks.print(out, nanos);
        }
    }

    /** From the headers of the chunks. RecordingFile would wait for the rest of one that is unfinished. */
    private static long duration(String path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path, "r")) {
            long nanos = 0;
            for (long start = 0, size; start < file.length(); start += size) {
                file.seek(start + CHUNK_SIZE_AT);
                size = file.readLong();
                if (size <= CHUNK_NANOS_AT || size > file.length() - start) {
                    throw new IOException("a chunk is cut");
                }
                file.seek(start + CHUNK_NANOS_AT);
                nanos += file.readLong();
            }
            return Math.max(nanos, 0);
        }
    }

    private void read(Path path) throws IOException {
        try (RecordingFile file = new RecordingFile(path)) {
            for (EventType type : file.readEventTypes()) {
                eventNames.put(type.getId(), type.getName());
            }
            while (file.hasMoreEvents()) {
                take(file.readEvent());
            }
        }
    }

    private void take(RecordedEvent event) {
        String name = event.getEventType().getName();
        switch (name) {
            case "jdk.ExecutionSample":
                boolean hasState = !"STATE_DEFAULT".equals(event.getString("state"));
                (hasState ? withState : stateless).add(key(event, "sampledThread", ""), 1);
                break;
            case "jdk.NativeMethodSample":
                inNative.add(key(event, "sampledThread", ""), 1);
                break;
            case "profiler.WallClockSample":
                wall.add(key(event, "sampledThread", ""), event.getLong("samples"));
                break;
            case "jdk.ObjectAllocationInNewTLAB":
                buffers.add(allocation(event), Math.max(event.getLong("tlabSize"), event.getLong("allocationSize")));
                break;
            case "jdk.ObjectAllocationOutsideTLAB":
                buffers.add(allocation(event), event.getLong("allocationSize"));
                break;
            case "jdk.ObjectAllocationSample":
                takeObject(event);
                break;
            case "jdk.GCPhasePause":
                pauses.add(Math.max(event.getDuration().toNanos(), 0));
                break;
            case "jdk.ActiveSetting":
                settings.put(eventNames.get(event.getLong("id")) + "#" + event.getString("name"), event.getString("value"));
                break;
            default:
                if (WAITS.containsKey(name)) {
                    String lock = subject(event, "monitorClass") + subject(event, "parkedClass");
                    String ending = lock + ";[waits in " + WAITS.get(name) + "]";
                    waits.add(key(event, "eventThread", ending), event.getDuration().toNanos());
                }
        }
    }

    /** A thread's first sample weighs all that it allocated before the recording, so that one is left out. */
    private void takeObject(RecordedEvent event) {
        String thread = thread(event.getThread("eventThread"));
        RecordedEvent first = firstObjects.putIfAbsent(thread, event);
        if (first != null) {
            RecordedEvent later = event.getStartTime().isBefore(first.getStartTime()) ? firstObjects.put(thread, event) : event;
            sampledObjects.add(allocation(later), later.getLong("weight"));
        }
    }

    private List<String> allocation(RecordedEvent event) {
        return key(event, "eventThread", subject(event, "objectClass"));
    }

    private List<String> key(RecordedEvent event, String threadField, String ending) {
        return List.of(thread(event.getThread(threadField)), trace(event.getStackTrace()), ending);
    }

    private static String subject(RecordedEvent event, String field) {
        RecordedClass type = event.hasField(field) ? event.getClass(field) : null;
        if (type == null || type.getName().isEmpty()) {
            return "";
        }
        String name = type.getName();
        int dimensions = name.lastIndexOf('[') + 1;
        if (dimensions > 0) {
            String element = name.substring(dimensions);
            name = element.endsWith(";") ? element.substring(1, element.length() - 1) : PRIMITIVES.getOrDefault(element, element);
        }
        return ";[class " + plain(name) + "[]".repeat(dimensions) + "]";
    }

    private String thread(RecordedThread thread) {
        if (thread == null) {
            return "";
        }
        String text = threads.get(thread);
        if (text == null) {
            String name = thread.getJavaName() == null ? thread.getOSName() : thread.getJavaName();
            text = "[" + (name == null ? "" : plain(name) + " ") + "tid=" + Math.max(thread.getLong("osThreadId"), 0) + "];";
            threads.put(thread, text);
        }
        return text;
    }

    private String trace(RecordedStackTrace trace) {
        if (trace == null) {
            return "[unknown]";
        }
        String text = traces.get(trace);
        if (text == null) {
            List<RecordedFrame> frames = trace.getFrames();
            StringBuilder line = new StringBuilder(trace.isTruncated() ? "[truncated];" : "");
            for (int depth = frames.size() - 1; depth >= 0; depth--) {
                appendFrame(line, frames.get(depth));
                line.append(depth > 0 ? ";" : "");
            }
            text = frames.isEmpty() ? "[unknown]" : line.toString();
            traces.put(trace, text);
        }
        return text;
    }

    private void appendFrame(StringBuilder line, RecordedFrame frame) {
        RecordedMethod method = frame.getMethod();
        String name = method == null ? "[unknown]" : methods.get(method);
        if (name == null) {
            name = name(method, frame.getType());
            methods.put(method, name);
        }
        line.append(name);
        if (!name.endsWith("]") && !name.startsWith("0x")) {
            int number = frame.getLineNumber();
            if (number > 0) {
                line.append(':').append(number);
            }
            line.append(Modifier.isNative(method.getModifiers()) ? "_[n]" : MARKS.getOrDefault(String.valueOf(frame.getType()), ""));
        }
    }

    /** What is not Java has its mark already, or is an address or a remark in brackets. */
    private static String name(RecordedMethod method, String type) {
        String name = plain(method.getName());
        String holder = method.getType() == null ? "" : plain(method.getType().getName());
        if (!holder.isEmpty() && !NO_DESCRIPTOR.equals(method.getDescriptor())) {
            return holder + "." + name;
        }
        if (name.startsWith("0x")) {
            return name;
        }
        if (name.isEmpty() || holder.isEmpty() && isRemark(name)) {
            return "[" + (name.isEmpty() ? "unknown" : name) + "]";
        }
        // A function without a symbol is named by the path of its library.
        String symbol = name.startsWith("/") ? name.substring(name.lastIndexOf('/') + 1) : name;
        return symbol + ("Kernel".equals(type) ? "_[k]" : "_[c]");
    }

    /** async-profiler's words for a stack that it could not walk. Its text has them in brackets. */
    private static boolean isRemark(String name) {
        return name.matches("unknown.*|break_.*|not_walkable.*|no_Java_frame|GC_active|deopt|safepoint|skipped|(frame_buffer|storage)_overflow|.*jmethodID");
    }

    private static String plain(String text) {
        return text == null ? "" : text.replace(';', ',').replace('\n', ' ').replace('\r', ' ').strip();
    }

    private void print(Writer out, long nanos) throws IOException {
        boolean isAsync = settings.containsKey("jdk.ActiveRecording#version") || eventNames.containsValue("profiler.Log");
        out.write("# Call stacks of a recording, format 1\n");
        header(out, "sampler", isAsync ? "async" : "jfr");
        header(out, "nanoseconds", nanos);
        if (isAsync) {
            printAsyncSamples(out);
        } else {
            printJdkSamples(out);
        }
        section(out, "allocations", buffers.isEmpty() ? sampledObjects : buffers);
        section(out, "waits", waits);
        out.write("# End of the stacks\n");
    }

    private void printJdkSamples(Writer out) throws IOException {
        header(out, "event", "cpu");
        header(out, "interval", period("jdk.ExecutionSample"));
        header(out, "native_interval", period("jdk.NativeMethodSample"));
        if (!pauses.isEmpty() || "true".equals(settings.get("jdk.GCPhasePause#enabled"))) {
            out.write("# pauses:");
            for (long pause : pauses) {
                out.write(" " + pause);
            }
            out.write("\n");
        }
        section(out, "cpu", withState);
        section(out, "native", inNative);
    }

    private void printAsyncSamples(Writer out) throws IOException {
        String event = settings.get("jdk.ActiveRecording#event");
        String wallSetting = settings.get("jdk.ExecutionSample#wall");
        long interval = number(settings.get("jdk.ExecutionSample#interval"));
        boolean hasWall = "wall".equals(event) || wallSetting != null && !wallSetting.startsWith("-");
        // Beside the wall clock, only its samples have a state.
        (hasWall ? wall : stateless).addAll(withState);
        if ("wall".equals(event)) {
            wall.addAll(stateless);
            stateless.clear();
        }
        boolean isClock = event == null || event.matches("cpu|[ic]timer|(cpu|task)-clock");
        header(out, "event", event == null && stateless.isEmpty() ? eventWithoutCpu() : event);
        header(out, "engine", settings.get("jdk.ActiveRecording#engine"));
        if (isClock && !stateless.isEmpty()) {
            header(out, "interval", interval > 0 ? interval : DEFAULT_CPU_NANOS);
        }
        if (hasWall) {
            long asked = number(wallSetting) > 0 || !"wall".equals(event) ? number(wallSetting) : interval;
            header(out, "wall_interval", asked > 0 ? asked : DEFAULT_WALL_NANOS);
        }
        section(out, isClock || event.matches("(cpu-)?cycles") ? "cpu" : "counts", stateless);
        section(out, "wall", wall);
    }

    private String eventWithoutCpu() {
        if (!wall.isEmpty()) {
            return "wall";
        }
        return buffers.isEmpty() ? "lock" : "alloc";
    }

    /** The nanoseconds of a setting such as "20 ms", or null. */
    private Long period(String event) {
        String text = String.valueOf(settings.get(event + "#period"));
        Long unit = NANOS.get(text.replaceAll("[0-9 ]", ""));
        return unit == null ? null : (Long) (number(text.replaceAll("[^0-9]", "")) * unit);
    }

    private static long number(String text) {
        return text != null && text.matches("[0-9]{1,18}") ? Long.parseLong(text) : 0;
    }

    private static void header(Writer out, String key, Object value) throws IOException {
        if (value != null && !plain(value.toString()).isEmpty()) {
            out.write("# " + key + ": " + plain(value.toString()) + "\n");
        }
    }

    private static void section(Writer out, String name, Weights weights) throws IOException {
        header(out, "stacks", weights.isEmpty() ? null : name);
        for (Map.Entry<List<String>, Long> each : weights.entrySet()) {
            if (each.getValue() > 0) {
                for (String part : each.getKey()) {
                    out.write(part);
                }
                out.write(" " + each.getValue() + "\n");
            }
        }
    }
}
