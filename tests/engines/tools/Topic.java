import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** A new topic, named after a case's folder, and its producer. */
final class Topic implements AutoCloseable {
    /** `Row` of advice_cases.py. */
    record Row(int partition, String key, long ts, long arrived, String payload) {}

    static final ObjectMapper JSON = new ObjectMapper();

    final String name;
    private final Producer<String, String> producer;

    static List<Row> read(Path file) throws IOException {
        return JSON.readerFor(Row.class).<Row>readValues(file.toFile()).readAll();
    }

    /** Whether this result is of a window that the closing events fill. Every earlier window of its key is out. */
    static boolean isClosing(String numbers) {
        return numbers.startsWith("-1");
    }

    /** It has the partitions that `rows` need, and is empty. */
    Topic(String broker, Path folder, List<Row> rows) throws Exception {
        name = folder.getFileName().toString();
        Map<String, Object> settings = Map.of("bootstrap.servers", broker);
        int partitions = rows.stream().mapToInt(Row::partition).max().orElseThrow() + 1;
        try (Admin admin = Admin.create(settings)) {
            admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get();
            // A batch that is refused because its partition has no leader yet can be overtaken by the next.
            Map<TopicPartition, OffsetSpec> all = new HashMap<>();
            for (int number = 0; number < partitions; number++)
                all.put(new TopicPartition(name, number), OffsetSpec.latest());
            producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
            producer.partitionsFor(name);
            admin.listOffsets(all).all().get();
        }
    }

    /** Returns when the broker has them all. */
    void send(List<Row> rows) throws Exception {
        var receipts = rows.stream()
                .map(row -> new ProducerRecord<>(name, row.partition(), row.ts(), row.key(), row.payload()))
                .map(producer::send)
                .toList();
        producer.flush();
        for (var receipt : receipts) receipt.get();
    }

    public void close() {
        producer.close();
    }
}
