import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.*;
import java.util.function.Supplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.typeinfo.*;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.*;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.*;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.InstantiationUtil;

/** Started by java_advice.py: a DataStream job around the printed Java. */
public class FlinkAdvice {
    public record Printed(WatermarkStrategy<JsonNode> watermarks, WindowAssigner<Object, TimeWindow> windows,
            Duration lateness) {}

    static final String JOB = """
            import org.apache.flink.api.common.eventtime.*;
            import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
            import org.apache.flink.streaming.api.windowing.assigners.*;
            public class Job implements java.util.function.Supplier<FlinkAdvice.Printed> {
                // Flink's default. A printed variable of this name hides it.
                final Duration lateness = Duration.ZERO;
                public FlinkAdvice.Printed get() {
            %s
                    return new FlinkAdvice.Printed(watermarks, windows, lateness);
                }
            }
            """;

    static class Json extends AbstractDeserializationSchema<JsonNode> {
        static final ObjectMapper MAPPER = new ObjectMapper();

        public JsonNode deserialize(byte[] text) throws IOException { return MAPPER.readTree(text); }
    }

    /** The events, with the strategy where the printed comment says that it goes. */
    static DataStream<JsonNode> events(Path folder, Pasted.Setup setup, List<Topic.Row> rows,
            WatermarkStrategy<JsonNode> watermarks) {
        StreamExecutionEnvironment env = Local.env();
        // A JsonNode has no serializer but Kryo. It is never used: the source is chained to the map, with no copy.
        env.configure(new Configuration().set(PipelineOptions.GENERIC_TYPES, true)
                .set(PipelineOptions.OBJECT_REUSE, true)
                .set(PipelineOptions.CLASSPATHS, List.of(folder.toUri().toString())));
        boolean inSource = !setup.pasted().lines().findFirst().orElseThrow().contains("assignTimestampsAndWatermarks");
        WatermarkStrategy<JsonNode> none = WatermarkStrategy.noWatermarks();
        if (!setup.isLive())
            return env.fromSource(new Replay<>(rows, new Json(), watermarks, inSource), none, "dump",
                    TypeInformation.of(JsonNode.class));
        KafkaSource<JsonNode> source = KafkaSource.<JsonNode>builder().setBootstrapServers(setup.broker())
                .setTopics(folder.getFileName().toString()).setValueOnlyDeserializer(new Json()).build();
        return inSource ? env.fromSource(source, watermarks, "topic")
                : env.fromSource(source, none, "topic").assignTimestampsAndWatermarks(watermarks);
    }

    static List<String> run(Path folder, Pasted.Setup setup, List<Topic.Row> rows) throws Exception {
        Printed printed = Pasted.<Supplier<Printed>>compile(folder, JOB.formatted(setup.pasted())).get();
        // A cluster would be sent the strategy, and Replay is not.
        InstantiationUtil.serializeObject(printed.watermarks());
        DataStream<Tuple2<String, String>> results = events(folder, setup, rows, printed.watermarks())
                .map(event -> Tuple2.of(event.get("k").asText(), event.get("n").asText()),
                        Types.TUPLE(Types.STRING, Types.STRING))
                .keyBy(pair -> pair.f0, Types.STRING)
                .window(printed.windows())
                .allowedLateness(printed.lateness())
                .reduce((a, b) -> Tuple2.of(a.f0, a.f1 + " " + b.f1));
        List<String> taken = Live.collect(folder, setup, rows, results::executeAndCollect, pair -> pair.f1);
        if (printed.lateness().isZero()) return taken;
        // A correction replaces the result that it extends by one event.
        List<String> last = new ArrayList<>();
        for (String result : taken) {
            last.remove(result.substring(0, Math.max(0, result.lastIndexOf(' '))));
            last.add(result);
        }
        return last;
    }

    public static void main(String[] folders) throws Exception {
        Pasted.runEach(folders, FlinkAdvice::run);
        System.out.println(EnvironmentInformation.getVersion());
    }
}
