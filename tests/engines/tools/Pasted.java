import java.io.ByteArrayOutputStream;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import javax.tools.ToolProvider;

/** What the Java drivers of check_advice.py share. Each argument of theirs is the folder of a case. */
final class Pasted {
    /** The file job.json, which java_advice.py writes. */
    record Setup(String pasted, String broker, boolean isLive, boolean regroups) {}

    interface Trial {
        /** The numbers of the events that each window counted. */
        Collection<String> run(Path folder, Setup setup, List<Topic.Row> rows) throws Exception;
    }

    /** A case that fails is reported in its folder, so that the others still run. */
    static void runEach(String[] folders, Trial trial) throws Exception {
        for (String name : folders) {
            Path folder = Path.of(name);
            Setup setup = Topic.JSON.readValue(folder.resolve("job.json").toFile(), Setup.class);
            List<Topic.Row> rows = Topic.read(folder.resolve("rows.jsonl"));
            try {
                Files.write(folder.resolve("taken.txt"), trial.run(folder, setup, rows));
            } catch (Exception failure) {
                List<String> causes = new ArrayList<>();
                for (Throwable cause = failure; cause != null; cause = cause.getCause()) causes.add(cause.toString());
                Files.write(folder.resolve("refused.txt"), causes);
            }
        }
    }

    /** An instance of the class `Job` in `source`, given the imports of the JDK that an editor would add. */
    @SuppressWarnings("unchecked")
    static <T> T compile(Path folder, String source) throws Exception {
        Path file = Files.writeString(folder.resolve("Job.java"), "import java.math.*;\nimport java.time.*;\n" + source);
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        String[] arguments = {"-proc:none", "-encoding", "UTF-8", file.toString()};
        if (ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments) != 0)
            throw new IllegalArgumentException(errors.toString());
        return (T) new URLClassLoader(new URL[] {folder.toUri().toURL()}).loadClass("Job").getConstructor().newInstance();
    }
}
