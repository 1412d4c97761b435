import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.util.CloseableIterator;

/** Runs a Flink job to its end. If the case is live, the job reads a topic while the rows are produced in real time. */
final class Live {
    static <T> List<String> collect(Path folder, Pasted.Setup setup, List<Topic.Row> rows,
            Callable<CloseableIterator<T>> job, Function<T, String> numbers) throws Exception {
        List<String> taken = new ArrayList<>();
        try (Topic topic = setup.isLive() ? new Topic(setup.broker(), folder, rows) : null; var results = job.call()) {
            // A job that reads Kafka never ends by itself.
            FutureTask<?> reading = new FutureTask<>(() -> {
                while (results.hasNext()) {
                    String result = numbers.apply(results.next());
                    if (topic != null && Topic.isClosing(result)) break;
                    taken.add(result);
                }
            }, null);
            new Thread(reading).start();
            if (topic != null) {
                while (!reading.isDone() && !isFetching()) Thread.sleep(100);
                if (!reading.isDone()) produce(topic, rows);
            }
            reading.get(2, TimeUnit.MINUTES);
        }
        return taken;
    }

    /** The connector starts this thread when it has been given its partitions. */
    private static boolean isFetching() {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(each -> each.getName().startsWith("Source Data Fetcher"));
    }

    private static void produce(Topic topic, List<Topic.Row> rows) throws Exception {
        // The consumer has two seconds to connect.
        long shift = System.currentTimeMillis() + 2000 - rows.get(0).arrived();
        var bursts = new TreeMap<>(rows.stream().collect(Collectors.groupingBy(Topic.Row::arrived)));
        for (var burst : bursts.entrySet()) {
            Thread.sleep(Math.max(0, burst.getKey() + shift - System.currentTimeMillis()));
            topic.send(burst.getValue());
        }
    }
}
