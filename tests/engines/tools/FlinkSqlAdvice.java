import java.nio.file.Path;
import java.util.*;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonRowDataDeserializationSchema;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.*;
import org.apache.flink.table.connector.source.*;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.*;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Started by java_advice.py: runs a SQL script whose last statement is a query of the table `events`. */
public class FlinkSqlAdvice {
    /** A table of JSON. Like Kafka's connector, it takes over the watermark, to keep one for each partition. */
    static class Events implements ScanTableSource, SupportsWatermarkPushDown {
        final List<Topic.Row> rows;
        final RowType type;
        WatermarkStrategy<RowData> watermarks;

        Events(List<Topic.Row> rows, RowType type, WatermarkStrategy<RowData> watermarks) {
            this.rows = rows;
            this.type = type;
            this.watermarks = watermarks;
        }

        public void applyWatermark(WatermarkStrategy<RowData> strategy) { watermarks = strategy; }
        public ChangelogMode getChangelogMode() { return ChangelogMode.insertOnly(); }
        public DynamicTableSource copy() { return new Events(rows, type, watermarks); }
        public String asSummaryString() { return "trace"; }

        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return new DataStreamScanProvider() {
                public boolean isBounded() { return false; }

                public DataStream<RowData> produceDataStream(ProviderContext provider, StreamExecutionEnvironment env) {
                    // The option json.timestamp-format.standard, as a user would set it for these events.
                    boolean isIso = rows.get(0).payload().matches(".*\\dT\\d.*");
                    var json = new JsonRowDataDeserializationSchema(type, InternalTypeInfo.of(type), true, false,
                            isIso ? TimestampFormat.ISO_8601 : TimestampFormat.SQL);
                    Objects.requireNonNull(watermarks, "the watermark was not pushed down");
                    Replay<RowData> source = new Replay<>(rows, json, watermarks, true);
                    return env.fromSource(source, WatermarkStrategy.noWatermarks(), "trace", InternalTypeInfo.of(type));
                }
            };
        }
    }

    /** Its tables need no connector option. */
    @SuppressWarnings("deprecation")
    static GenericInMemoryCatalog catalog(List<Topic.Row> rows) {
        return new GenericInMemoryCatalog("trace") {
            public Optional<Factory> getFactory() {
                return Optional.of(new DynamicTableSourceFactory() {
                    public DynamicTableSource createDynamicTableSource(Context context) {
                        return new Events(rows, (RowType) context.getPhysicalRowDataType().getLogicalType(), null);
                    }
                    public String factoryIdentifier() { return "trace"; }
                    public Set<ConfigOption<?>> requiredOptions() { return Set.of(); }
                    public Set<ConfigOption<?>> optionalOptions() { return Set.of(); }
                });
            }
        };
    }

    @SuppressWarnings("deprecation")
    static List<String> run(Path folder, Pasted.Setup setup, List<Topic.Row> rows) throws Exception {
        StreamTableEnvironment sql = StreamTableEnvironment.create(Local.env());
        if (!setup.isLive()) {
            sql.registerCatalog("trace", catalog(rows));
            sql.useCatalog("trace");
        }
        String[] statements = setup.pasted().split(";\n");
        for (String statement : Arrays.copyOf(statements, statements.length - 1)) {
            // Only the SQL client executes SET. This is what it does.
            if (((TableEnvironmentInternal) sql).getParser().parse(statement).get(0) instanceof SetOperation set)
                sql.getConfig().set(set.getKey().orElseThrow(), set.getValue().orElseThrow());
            else sql.executeSql(statement);
        }
        return Live.collect(folder, setup, rows, () -> sql.executeSql(statements[statements.length - 1]).collect(),
                row -> row.getFieldAs(0));
    }

    public static void main(String[] folders) throws Exception {
        // Not UTC, so that text which leans on the JVM's zone gives itself away.
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
        Pasted.runEach(folders, FlinkSqlAdvice::run);
        System.out.println(EnvironmentInformation.getVersion());
    }
}
