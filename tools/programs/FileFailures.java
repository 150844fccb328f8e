// java.io and java.nio.file at their edges: the exception for each failure, links, attributes, and open directories.
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.*;
import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.time.Instant;
import java.util.*;

public class FileFailures {
    static Path root;

    interface Step { Object run() throws Exception; }

    static void show(String label, Step step) {
        String result;
        try {
            result = String.valueOf(step.run());
        } catch (Exception e) {
            result = e.toString();
        }
        System.out.println(label + ": " + result.replace(root.toString(), "ROOT"));
    }

    static Path at(String name) { return root.resolve(name); }

    static File file(String name) { return new File(root.toFile(), name); }

    public static void main(String[] args) throws Exception {
        root = Files.createTempDirectory("failures").toRealPath();
        Files.writeString(at("text"), "0123456789");
        Files.createDirectories(at("dir/sub"));
        Files.createSymbolicLink(at("loop"), Path.of("loop"));
        Files.createSymbolicLink(at("dangling"), Path.of("nowhere"));
        Files.createSymbolicLink(at("link"), Path.of("dir/sub"));
        streams();
        paths();
        attributes();
        directories();
        try (var walk = Files.walk(root)) {
            for (Path path : walk.sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
        }
    }

    static void streams() throws Exception {
        for (String name : List.of("absent", "dir", "text/x", "loop", "n".repeat(300), "nul\0")) {
            show("read", () -> new FileInputStream(file(name)));
        }
        show("write folder", () -> new FileOutputStream(file("dir")));
        show("empty name", () -> new FileInputStream(""));
        show("full device", () -> { try (var out = new FileOutputStream("/dev/full")) { out.write(1); } return "written"; });
        var in = new FileInputStream(file("text"));
        show("skip", () -> List.of(in.available(), in.skip(4), in.read(), in.skip(-2), in.read(), in.skip(99), in.available(), in.read()));
        show("skip before start", () -> in.skip(-999));
        show("bounds", () -> in.read(new byte[2], 1, 2));
        show("write to input", () -> { new FileOutputStream(in.getFD()).write(1); return "written"; });
        in.close();
        show("closed", in::read);
        show("closed, nothing asked", () -> in.read(new byte[0]));
        try (var out = new FileOutputStream(file("text"), true)) {
            show("append", () -> { out.write('a'); out.getFD().sync(); return out.getChannel().position(); });
        }
        try (var random = new RandomAccessFile(file("random"), "rwd")) {
            show("hole", () -> { random.seek(5_000_000_000L); random.writeShort(7); return random.length(); });
            show("shrink", () -> { random.setLength(3); return List.of(random.getFilePointer(), random.read()); });
            show("negative length", () -> { random.setLength(-1); return "set"; });
        }
        show("read-only", () -> { try (var random = new RandomAccessFile(file("text"), "r")) { random.setLength(1); } return "set"; });
        show("devices", () -> new FileInputStream("/dev/zero").readNBytes(9).length + " " + Files.readAllBytes(Path.of("/dev/null")).length);
        show("sizeless", () -> Files.readString(Path.of("/proc/self/status")).startsWith("Name:"));
        for (String name : List.of("link/..", "link/absent/../x", "absent/./a/../../text", "text/x/..", "dangling", "loop", "loop/x", "loop/x/y")) {
            show("canonical " + name, () -> file(name).getCanonicalPath());
        }
        show("canonical above root", () -> new File("/absent-folder/../../x").getCanonicalPath());
        show("create", () -> List.of(file("new").createNewFile(), file("new").createNewFile(), file("dir").createNewFile()));
        show("create in nothing", () -> file("absent/new").createNewFile());
        show("refusals", () -> Arrays.asList(file("dir").delete(), file("dir").mkdir(), file("absent").renameTo(file("x")),
                file("text").list(), file("dangling").exists(), file("absent").length(), file("absent").setReadOnly()));
        show("space", () -> file("dir").getTotalSpace() >= file("dir").getUsableSpace() && file("absent").getFreeSpace() == 0);
    }

    static void paths() throws Exception {
        show("read folder", () -> Files.readAllBytes(at("dir")));
        show("create twice", () -> Files.createFile(at("text")));
        show("delete full", () -> Files.deleteIfExists(at("dir")));
        show("through file", () -> Files.size(at("text/x")));
        show("loop", () -> at("loop").toRealPath());
        show("no follow", () -> Files.newInputStream(at("dangling"), NOFOLLOW_LINKS));
        show("not a link", () -> Files.readSymbolicLink(at("text")));
        show("list file", () -> Files.newDirectoryStream(at("text")));
        show("move into itself", () -> Files.move(at("dir"), at("dir/sub/x")));
        show("copy over", () -> Files.copy(at("text"), at("new")));
        show("copy link", () -> Files.readSymbolicLink(Files.copy(at("link"), at("link2"), NOFOLLOW_LINKS)));
        show("hard link", () -> Files.getAttribute(Files.createLink(at("hard"), at("text")), "unix:nlink") + " " + Files.isSameFile(at("hard"), at("text")));
        show("delete on close", () -> { Files.newByteChannel(at("brief"), CREATE, WRITE, DELETE_ON_CLOSE).close(); return Files.exists(at("brief")); });
        show("not ASCII", () -> Files.readString(Files.writeString(at("dir/sub/caf\u00e9 \ud83d\ude00"), "x")) + file("dir/sub").list()[0].length());
        Path raw = Path.of(java.net.URI.create(root.toUri() + "raw%FF"));
        show("not text", () -> { Files.createFile(raw); try (var found = Files.newDirectoryStream(root, "raw*")) { return found.iterator().next().equals(raw); } });
    }

    static void attributes() throws Exception {
        for (String time : List.of("2001-02-03T04:05:06.007Z", "2037-12-31T23:59:59.999999Z", "1970-01-01T00:00:00Z", "1960-01-01T00:00:00Z")) {
            show("time", () -> Files.getLastModifiedTime(Files.setLastModifiedTime(at("text"), FileTime.from(Instant.parse(time)))));
        }
        show("millis", () -> file("text").setLastModified(1234567890123L) + " " + file("text").lastModified());
        show("link time", () -> Files.getLastModifiedTime(Files.setAttribute(at("dangling"), "lastModifiedTime", FileTime.fromMillis(5001), NOFOLLOW_LINKS), NOFOLLOW_LINKS));
        Files.setPosixFilePermissions(at("text"), PosixFilePermissions.fromString("rw-r-----"));
        show("mode", () -> file("text").setExecutable(true, false) + PosixFilePermissions.toString(Files.getPosixFilePermissions(at("text"))));
        show("copied", () -> new TreeMap<>(Files.readAttributes(Files.copy(at("text"), at("new"), REPLACE_EXISTING, COPY_ATTRIBUTES), "unix:mode,size,lastModifiedTime")));
        show("created", () -> Files.readAttributes(at("new"), BasicFileAttributes.class).creationTime().toMillis() > file("new").lastModified());
        var principals = root.getFileSystem().getUserPrincipalLookupService();
        show("owner", () -> Files.getOwner(Files.setOwner(at("new"), Files.getOwner(root))) + " " + Files.getAttribute(root, "posix:group"));
        show("lookup", () -> principals.lookupPrincipalByName("root") + " " + principals.lookupPrincipalByName("no such user"));
        show("store", () -> Files.getFileStore(root).type() + " " + Files.getFileStore(Path.of("/proc")) + " " + Files.getFileStore(root).getBlockSize());
    }

    static void directories() throws Exception {
        Files.writeString(at("dir/inner"), "inner");
        try (var open = (SecureDirectoryStream<Path>) Files.newDirectoryStream(at("dir"))) {
            Files.move(at("dir"), at("moved"));
            show("size in moved folder", () -> open.getFileAttributeView(Path.of("inner"), BasicFileAttributeView.class).readAttributes().size());
            show("rename in it", () -> { open.move(Path.of("inner"), open, Path.of("other")); return Files.exists(at("moved/other")); });
            show("delete in it", () -> { open.deleteFile(Path.of("other")); return Files.exists(at("moved/other")); });
            show("delete full folder in it", () -> { open.deleteDirectory(Path.of("sub")); return "deleted"; });
        }
        try (WatchService service = root.getFileSystem().newWatchService()) {
            Path watched = Files.createDirectory(at("watched"));
            WatchKey key = watched.register(service, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_DELETE);
            Files.move(Files.createFile(watched.resolve("a")), watched.resolve("b"));
            Files.delete(watched.resolve("b"));
            List<String> events = new ArrayList<>();
            while (events.size() < 4) {
                for (var event : service.take().pollEvents()) events.add(event.kind() + " " + event.context());
                key.reset();
            }
            show("watched", () -> events);
            Files.delete(watched);
            while (key.reset()) service.take();
            show("watch ended", () -> !key.isValid());
        }
    }
}
