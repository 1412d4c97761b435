import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.*;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/**
 * Started by slow_sink.py. Arguments: events_csv size_ms bound_ms lateness_ms interval_ms sleep_us.
 *
 * Counts the events as they arrive on the wall clock, and writes to a sink that sleeps for each result. Prints Flink's
 * version, how many results the sink wrote, and how many seconds after the last arrival a window took its last event.
 */
public class FlinkSlowSink {
    // The source and the sink run in this process, so they can share these.
    static List<long[]> rows = new ArrayList<>();
    static volatile long lastArrival, lastRead, writes;

    static void sleepUntil(long nanos) {
        for (long rest; (rest = nanos - System.nanoTime()) > 0; ) LockSupport.parkNanos(rest);
    }

    /** Gives each event as (key, event time, 1), no sooner than its arrival time. */
    static class Paced implements SourceFunction<Tuple3<Long, Long, Long>> {
        public void run(SourceContext<Tuple3<Long, Long, Long>> out) throws InterruptedException {
            Thread.sleep(2000); // The other task has to be running before the first event.
            long origin = System.nanoTime() - rows.get(0)[1] * 1_000_000;
            lastArrival = origin + rows.get(rows.size() - 1)[1] * 1_000_000;
            for (long[] row : rows) {
                sleepUntil(origin + row[1] * 1_000_000);
                synchronized (out.getCheckpointLock()) { out.collect(Tuple3.of(row[2], row[0], 1L)); }
            }
        }
        public void cancel() {}
    }

    /** The stock generator. With no interval, it is asked for its watermark after each event. */
    static class Marks implements WatermarkGenerator<Tuple3<Long, Long, Long>> {
        final BoundedOutOfOrdernessWatermarks<Tuple3<Long, Long, Long>> stock;
        final boolean isPeriodic;
        Marks(long bound, boolean isPeriodic) {
            stock = new BoundedOutOfOrdernessWatermarks<>(Duration.ofMillis(bound));
            this.isPeriodic = isPeriodic;
        }
        public void onEvent(Tuple3<Long, Long, Long> event, long time, WatermarkOutput out) {
            stock.onEvent(event, time, out);
            if (!isPeriodic) stock.onPeriodicEmit(out);
        }
        public void onPeriodicEmit(WatermarkOutput out) { stock.onPeriodicEmit(out); }
    }

    static class Sleeping implements SinkFunction<Tuple3<Long, Long, Long>> {
        final long micros;
        Sleeping(long micros) { this.micros = micros; }
        public void invoke(Tuple3<Long, Long, Long> result, Context context) {
            sleepUntil(System.nanoTime() + micros * 1000);
            writes++;
        }
    }

    public static void main(String[] arguments) throws Exception {
        List<String> lines = Files.readAllLines(Path.of(arguments[0]));
        for (String line : lines.subList(1, lines.size()))
            rows.add(Arrays.stream(line.split(",")).mapToLong(Long::parseLong).toArray());
        long[] numbers = Arrays.stream(arguments).skip(1).mapToLong(Long::parseLong).toArray();
        long size = numbers[0], bound = numbers[1], lateness = numbers[2], interval = numbers[3], sleep = numbers[4];
        StreamExecutionEnvironment env = Local.env();
        env.getConfig().setAutoWatermarkInterval(interval);
        env.addSource(new Paced(), Types.TUPLE(Types.LONG, Types.LONG, Types.LONG))
                .assignTimestampsAndWatermarks(WatermarkStrategy.forGenerator(context -> new Marks(bound, interval > 0))
                        .withTimestampAssigner((event, time) -> event.f1))
                .keyBy(event -> event.f0, Types.LONG)
                .window(TumblingEventTimeWindows.of(Duration.ofMillis(size)))
                .allowedLateness(Duration.ofMillis(lateness))
                .reduce((count, event) -> {
                    lastRead = System.nanoTime();
                    return Tuple3.of(count.f0, count.f1, count.f2 + event.f2);
                })
                .addSink(new Sleeping(sleep));
        env.execute("slow sink");
        System.out.println(EnvironmentInformation.getVersion() + " " + writes + " " + (lastRead - lastArrival) / 1e9);
    }
}
