import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import kafka.server.*;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/**
 * Started by kafka_broker.py: a Kafka broker of one node, on loopback.
 *
 * <p>The first argument is a folder for its data. Each other is a file of rows, which it puts in a topic. It then
 * prints its address, and runs until its standard input closes, so that it cannot outlive its caller.
 */
public class Broker {
    static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=%3$s
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            group.initial.rebalance.delay.ms=0
            auto.create.topics.enable=false
            # The traces' times are far from the present, on both sides.
            log.retention.ms=-1
            log.message.timestamp.after.max.ms=9223372036854775807
            """;

    static String start(Path home) throws Exception {
        String host = "127.0.0.1", address, controller;
        InetAddress loopback = InetAddress.getByName(host);
        try (var one = new ServerSocket(0, 1, loopback); var other = new ServerSocket(0, 1, loopback)) {
            address = host + ":" + one.getLocalPort();
            controller = host + ":" + other.getLocalPort();
        }
        String text = SETTINGS.formatted(address, controller, home.resolve("data"));
        Path file = Files.writeString(home.resolve("server.properties"), text);
        String[] format = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
        StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream()));
        Properties settings = new Properties();
        settings.load(new StringReader(text));
        new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();
        return address;
    }

    public static void main(String[] arguments) {
        try {
            String address = start(Path.of(arguments[0]));
            for (String name : Arrays.copyOfRange(arguments, 1, arguments.length)) {
                List<Topic.Row> rows = Topic.read(Path.of(name));
                try (Topic topic = new Topic(address, Path.of(name).getParent(), rows)) {
                    topic.send(rows);
                }
            }
            System.out.println(address);
            System.in.readAllBytes();
        } catch (Throwable failure) {
            failure.printStackTrace();
        }
        // The data is thrown away, so an orderly shutdown would only take time.
        Runtime.getRuntime().halt(0);
    }
}
