// classpath: /usr/share/java/sqlite-jdbc.jar
// options: -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni
// Prints the milliseconds of 100,000 inserts in one transaction, with no warm-up.
import java.sql.*;

public class SqliteInserts {
    public static void main(String[] args) throws Exception {
        try (Connection db = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            db.createStatement().execute("create table item(id integer primary key, name text, price real)");
            db.setAutoCommit(false);
            long start = System.nanoTime();
            PreparedStatement insert = db.prepareStatement("insert into item values(?, ?, ?)");
            for (int id = 0; id < 100_000; id++) {
                insert.setInt(1, id);
                insert.setString(2, "item " + id);
                insert.setDouble(3, id / 4.0);
                insert.executeUpdate();
            }
            db.commit();
            System.out.println("100,000 inserts, ms: " + (System.nanoTime() - start) / 1_000_000);
        }
    }
}
