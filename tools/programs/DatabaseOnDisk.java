// classpath: /usr/share/java/h2.jar
// debian: libh2-java
import java.nio.file.*;
import java.sql.*;

/** H2 locks its file, and keeps what was committed and nothing else. */
public class DatabaseOnDisk {
    public static void main(String[] args) throws Exception {
        Path folder = Files.createTempDirectory("database");
        String url = "jdbc:h2:" + folder.resolve("ledger");
        try (Connection connection = DriverManager.getConnection(url); Statement statement = connection.createStatement()) {
            statement.execute("create table entry(id int primary key, amount bigint) as select x, x * x from system_range(1, 300)");
            statement.execute("checkpoint sync");
            connection.setAutoCommit(false);
            statement.execute("delete from entry where id > 100");
        }
        try (Connection connection = DriverManager.getConnection(url); Statement statement = connection.createStatement()) {
            ResultSet totals = statement.executeQuery("select count(*), sum(amount) from entry");
            totals.next();
            System.out.println(totals.getInt(1) + " entries, " + totals.getLong(2) + " in all");
            statement.execute("drop all objects delete files");
        }
        Files.delete(folder);
    }
}
