// classpath: /usr/share/java/sqlite-jdbc.jar
// options: -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni
// debian: libxerial-sqlite-jdbc-java
// A database on disk, with SQL functions written in Java, and a writer that has to wait for another.
import java.nio.file.*;
import java.sql.*;
import java.util.concurrent.*;
import org.sqlite.Collation;
import org.sqlite.Function;

public class SqliteApp {
    static void print(Statement statement, String query) throws SQLException {
        try (ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++)
                    System.out.print(rows.getObject(column) + " ");
                System.out.println();
            }
        } catch (SQLException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        Path file = Files.createTempFile("shop", ".db");
        String url = "jdbc:sqlite:" + file + "?busy_timeout=60000&synchronous=off";
        try (Connection first = DriverManager.getConnection(url); Connection second = DriverManager.getConnection(url)) {
            Statement statement = first.createStatement();
            statement.execute("create table item(id integer primary key, name text, price real, picture blob)");
            first.setAutoCommit(false);
            PreparedStatement insert = first.prepareStatement("insert into item values(?, ?, ?, ?)");
            for (int id = 1; id <= 500; id++) {
                insert.setLong(1, id);
                insert.setString(2, "\u20ac\ud83d\ude00" + "x".repeat(id % 7));
                insert.setDouble(3, id / 8.0);
                insert.setBytes(4, id % 2 == 0 ? new byte[id] : null);
                insert.executeUpdate();
            }

            // SQLite sleeps in C until this thread commits.
            FutureTask<Integer> update = new FutureTask<>(() -> second.createStatement().executeUpdate("delete from item where id > 400"));
            new Thread(update).start();
            Thread.sleep(100);
            first.setAutoCommit(true);
            System.out.println(update.get() + " deleted");

            Function.create(first, "reversed", new Function() {
                protected void xFunc() throws SQLException {
                    if (value_text(0) == null) throw new SQLException("null has no reverse");
                    System.gc();
                    result(new StringBuilder(value_text(0)).reverse().toString());
                }
            });
            Function.create(first, "squares", new Function.Aggregate() {
                long total;
                protected void xStep() throws SQLException { total += value_long(0) * value_long(0); }
                protected void xFinal() throws SQLException { result(total); }
            });
            Collation.create(first, "longest", new Collation() {
                protected int xCompare(String a, String b) { return b.length() - a.length(); }
            });
            print(statement, "select count(*), sum(price), sum(length(picture)), squares(id) from item");
            print(statement, "select hex(reversed(name)) from item where id < 3");
            print(statement, "select id from item where id < 8 order by name collate longest");
            print(statement, "select reversed(null)");
            print(statement, "select * from nowhere");
        } finally {
            Files.delete(file);
        }
    }
}
