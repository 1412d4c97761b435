import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.*;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.streaming.api.operators.source.TimestampsAndWatermarks;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.io.PushingAsyncDataInput.DataOutput;
import org.apache.flink.streaming.runtime.streamrecord.*;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.clock.ManualClock;

/**
 * A Flink source that plays a dump, with a split for each partition.
 *
 * <p>Flink asks for watermarks on a timer, and measures idleness on the wall clock. That cannot be repeated, so this
 * source runs the same code of Flink's on the trace's clock, with a tick at each multiple of the default interval.
 */
final class Replay<T> implements Source<T, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
    private static final long INTERVAL = PipelineOptions.AUTO_WATERMARK_INTERVAL.defaultValue().toMillis();
    // Two ticks into a silence every idleness timer runs. Its last tick then does all that those between would.
    private static final int TICKS_BEFORE_SKIPPING = 100;

    // The job runs in this JVM, so statics reach it.
    private static List<Topic.Row> rows;
    private static boolean hasSplits;
    private static WatermarkStrategy<?> strategy;
    private static DeserializationSchema<?> decoder;

    // Lends its enumerator and serializers. The reader takes no split from it.
    private final NumberSequenceSource lender = new NumberSequenceSource(0, 0);

    /** Unless `perPartition`, one generator sees every row, as after assignTimestampsAndWatermarks. */
    Replay(List<Topic.Row> dump, DeserializationSchema<T> format, WatermarkStrategy<T> watermarks,
            boolean perPartition) {
        rows = dump;
        decoder = format;
        strategy = watermarks;
        hasSplits = perPartition;
    }

    /** Hands the records and the combined watermark to the job. */
    private record Forward<T>(ReaderOutput<T> job)
            implements DataOutput<T>, TimestampsAndWatermarks.WatermarkUpdateListener {
        public void emitRecord(StreamRecord<T> record) { job.collect(record.getValue(), record.getTimestamp()); }
        public void emitWatermark(Watermark mark) {
            job.emitWatermark(new org.apache.flink.api.common.eventtime.Watermark(mark.getTimestamp()));
        }
        public void emitWatermarkStatus(WatermarkStatus status) {
            if (status.isIdle()) job.markIdle();
            else job.markActive();
        }
        public void emitLatencyMarker(LatencyMarker marker) {}
        public void emitRecordAttributes(RecordAttributes attributes) {}
        public void emitWatermark(WatermarkEvent event) {}
        public void updateIdle(boolean isIdle) {}
        public void updateCurrentEffectiveWatermark(long watermark) {}
        public void updateCurrentSplitWatermark(String split, long watermark) {}
        public void updateCurrentSplitIdle(String split, boolean isIdle) {}
        public void splitFinished(String split) {}
    }

    @SuppressWarnings("unchecked")
    private static <T> void play(ReaderOutput<T> job, MetricGroup metrics) throws Exception {
        ManualClock clock = new ManualClock(1); // Flink's idleness timer takes 0 for "not started"
        var logic = TimestampsAndWatermarks.createProgressiveEventTimeLogic((WatermarkStrategy<T>) strategy, metrics,
                null, INTERVAL, clock, clock,
                UnregisteredMetricGroups.createUnregisteredTaskMetricGroup().getIOMetricGroup());
        Forward<T> forward = new Forward<>(job);
        ReaderOutput<T> main = logic.createMainOutput(forward, forward);
        Map<Integer, SourceOutput<T>> outputs = new HashMap<>();
        for (Topic.Row row : rows)
            outputs.computeIfAbsent(row.partition(),
                    number -> hasSplits ? main.createOutputForSplit("p" + number) : main);
        decoder.open(null);
        long start = rows.get(0).arrived(), tick = -Math.floorDiv(-start, INTERVAL) * INTERVAL;
        for (Topic.Row row : rows) {
            // A row that arrives on a tick comes before it.
            for (int count = 0; tick < row.arrived(); count++, tick += INTERVAL) {
                if (count == TICKS_BEFORE_SKIPPING) tick = Math.floorDiv(row.arrived() - 1, INTERVAL) * INTERVAL;
                clock.advanceTime(tick - start - clock.relativeTimeMillis(), TimeUnit.MILLISECONDS);
                logic.emitImmediateWatermark(tick);
            }
            if (row.payload() == null) continue;
            T record = (T) decoder.deserialize(row.payload().getBytes(StandardCharsets.UTF_8));
            outputs.get(row.partition()).collect(record, row.ts());
        }
        // Only a tick wakes an idle source, and Flink ignores the last watermark of one that is still idle.
        logic.emitImmediateWatermark(tick);
    }

    public SourceReader<T, NumberSequenceSplit> createReader(SourceReaderContext context) {
        return new SourceReader<>() {
            public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
                play(output, context.metricGroup());
                return InputStatus.END_OF_INPUT;
            }
            public CompletableFuture<Void> isAvailable() { return CompletableFuture.completedFuture(null); }
            public List<NumberSequenceSplit> snapshotState(long checkpoint) { return List.of(); }
            public void addSplits(List<NumberSequenceSplit> splits) {}
            public void notifyNoMoreSplits() {}
            public void start() {}
            public void close() {}
        };
    }

    public Boundedness getBoundedness() { return Boundedness.CONTINUOUS_UNBOUNDED; }

    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context) {
        return lender.createEnumerator(context);
    }

    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context, Collection<NumberSequenceSplit> checkpoint) {
        return lender.restoreEnumerator(context, checkpoint);
    }

    public SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() { return lender.getSplitSerializer(); }

    public SimpleVersionedSerializer<Collection<NumberSequenceSplit>> getEnumeratorCheckpointSerializer() {
        return lender.getEnumeratorCheckpointSerializer();
    }
}
