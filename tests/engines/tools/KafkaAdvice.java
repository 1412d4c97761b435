import com.fasterxml.jackson.databind.JsonNode;
import java.io.*;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;
import org.apache.kafka.common.serialization.*;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.processor.TimestampExtractor;

/** Started by java_advice.py: a Kafka Streams application around the printed Java. */
public class KafkaAdvice {
    public interface Printed {
        /** Each window's final result, which lists its events. */
        KStream<Windowed<String>, String> build(Function<TimestampExtractor, KGroupedStream<String, String>> grouped,
                Properties properties);
    }

    static final String JOB = """
            import com.fasterxml.jackson.databind.JsonNode;
            import org.apache.kafka.streams.*;
            import org.apache.kafka.streams.kstream.*;
            import org.apache.kafka.streams.processor.TimestampExtractor;
            public class Job implements KafkaAdvice.Printed {
                public KStream<Windowed<String>, String> build(
                        java.util.function.Function<TimestampExtractor, KGroupedStream<String, String>> grouped,
                        java.util.Properties properties) {
            %s
                    return grouped.apply(extractor).windowedBy(windows).reduce((a, b) -> a + " " + b)
                            .suppress(finalOnly).toStream();
                }
            }
            """;
    static final Serde<String> TEXT = Serdes.String();

    static JsonNode parse(String text) {
        try {
            return Topic.JSON.readTree(text);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static void await(BooleanSupplier isDone, AtomicReference<Throwable> failure) throws Exception {
        for (long deadline = System.currentTimeMillis() + 120_000; !isDone.getAsBoolean(); Thread.sleep(1)) {
            if (failure.get() != null) throw new ExecutionException(failure.get());
            if (System.currentTimeMillis() > deadline) throw new TimeoutException("the application is stuck");
        }
    }

    static Collection<String> run(Path folder, Pasted.Setup setup, List<Topic.Row> rows) throws Exception {
        Printed printed = Pasted.compile(folder, JOB.formatted(setup.pasted()));
        Serde<JsonNode> json = Serdes.serdeFrom((topic, node) -> node.toString().getBytes(),
                (topic, text) -> text == null ? null : parse(new String(text)));
        String name = folder.getFileName().toString();
        Properties properties = new Properties();
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, name);
        properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, setup.broker());
        properties.put(StreamsConfig.STATE_DIR_CONFIG, folder.resolve("state").toString());
        Semaphore read = new Semaphore(0);
        Collection<String> taken = new ConcurrentLinkedQueue<>();
        Set<String> openKeys = ConcurrentHashMap.newKeySet();
        for (Topic.Row row : rows) if (row.payload() != null) openKeys.add(parse(row.payload()).get("k").asText());

        StreamsBuilder builder = new StreamsBuilder();
        printed.build(extractor -> {
            var events = builder.stream(name, Consumed.with(TEXT, json).withTimestampExtractor(extractor))
                    .peek((key, event) -> read.release());
            if (!setup.regroups())
                return events.mapValues(event -> event.get("n").asText()).groupByKey(Grouped.with(TEXT, TEXT));
            return events.map((key, event) -> KeyValue.pair(event.get("k").asText(), event.get("n").asText()))
                    .groupBy((field, number) -> field, Grouped.with(TEXT, TEXT));
        }, properties).foreach((window, numbers) -> {
            if (numbers == null) return;
            if (Topic.isClosing(numbers)) openKeys.remove(window.key());
            else taken.add(numbers);
        });

        AtomicReference<Throwable> failure = new AtomicReference<>();
        try (Topic topic = new Topic(setup.broker(), folder, rows);
                KafkaStreams streams = new KafkaStreams(builder.build(), properties)) {
            streams.setUncaughtExceptionHandler(error -> {
                failure.set(error);
                return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
            });
            streams.start();
            if (!setup.regroups()) topic.send(rows);
            // The order in which tasks write to the repartition topic is a race, unless each row waits for the last.
            else for (Topic.Row row : rows) {
                topic.send(List.of(row));
                if (row.payload() != null) await(read::tryAcquire, failure);
            }
            await(openKeys::isEmpty, failure);
        }
        return taken;
    }

    public static void main(String[] folders) throws Exception {
        Pasted.runEach(folders, KafkaAdvice::run);
        System.out.println(AppInfoParser.getVersion());
    }
}
