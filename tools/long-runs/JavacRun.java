// classpath:
// debian: openjdk-17-jdk-headless
// javac compiles 200 generated source files for each unit of work. One in eight has lambdas and streams.
import java.io.*;
import java.net.URI;
import java.util.*;
import javax.tools.*;

public class JavacRun {
    static final String PLAIN = """
        package batch;
        import java.util.ArrayList;
        import java.util.List;

        public class Unit# {
            private final List<String> names = new ArrayList<>();
            private Unit@ other;

            public void add(String name) {
                if (name == null || names.size() > #) throw new IllegalArgumentException(name);
                names.add(name.trim());
            }

            public long total() {
                long sum = other == null ? # : other.total();
                for (String name : names) {
                    for (int i = 0; i < name.length(); i++) sum = sum * 31 + name.charAt(i);
                }
                return sum;
            }
        }
        """;

    static final String RICH = """
        package batch;
        import java.util.*;
        import java.util.function.*;
        import java.util.stream.*;

        public class Unit# implements Comparable<Unit#> {
            public record Entry#(String name, int weight, List<String> tags) {}
            enum State { NEW, OPEN, CLOSED }
            private final Map<String, List<Entry#>> byName = new TreeMap<>();
            private State state = State.NEW;
            private Unit@ other;

            public void add(String name, int weight, String... tags) {
                byName.computeIfAbsent(name, key -> new ArrayList<>()).add(new Entry#(name, weight * #, List.of(tags)));
                state = switch (state) {
                    case NEW, OPEN -> State.OPEN;
                    case CLOSED -> throw new IllegalStateException("closed at " + name + weight);
                };
            }

            public <R extends Comparable<R>> Optional<R> best(Function<? super Entry#, R> score) {
                return byName.values().stream().flatMap(List::stream).map(score).max(Comparator.naturalOrder());
            }

            public long total() {
                long sum = other == null || other == (Object) this ? # : other.total();
                for (var entries : byName.values()) {
                    for (int i = 0; i < entries.size(); i++) {
                        try {
                            sum = sum * 31 + entries.get(i).weight() / (i + #);
                        } catch (ArithmeticException | IndexOutOfBoundsException e) {
                            sum--;
                        }
                    }
                }
                return sum;
            }

            @Override public int compareTo(Unit# that) { return Long.compare(total(), that.total()); }

            @Override public String toString() {
                return byName.keySet().stream().filter(name -> name.length() > # % 7).collect(Collectors.joining(", "));
            }
        }
        """;

    static URI uriOf(String name) {
        return URI.create("memory:/" + name);
    }

    public static void main(String[] args) {
        int count = 200 * (args.length > 0 ? Integer.parseInt(args[0]) : 1);
        List<JavaFileObject> sources = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String text = (i % 8 == 0 ? RICH : PLAIN).replace("#", "" + i).replace("@ ", i / 2 + " ");
            sources.add(new SimpleJavaFileObject(uriOf("Unit" + i + ".java"), JavaFileObject.Kind.SOURCE) {
                @Override public CharSequence getCharContent(boolean lenient) { return text; }
            });
        }
        Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        var files = new ForwardingJavaFileManager<JavaFileManager>(javac.getStandardFileManager(null, null, null)) {
            @Override public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject near) {
                return new SimpleJavaFileObject(uriOf(name), kind) {
                    @Override public OutputStream openOutputStream() {
                        return classes.computeIfAbsent(name, key -> new ByteArrayOutputStream());
                    }
                };
            }
        };
        if (count > 0 && !javac.getTask(null, files, null, List.of("-proc:none"), null, sources).call()) System.exit(1);
        long checksum = 0;
        for (var bytes : classes.values()) checksum = checksum * 31 + Arrays.hashCode(bytes.toByteArray());
        System.out.println(classes.size() + " " + checksum);
    }
}
