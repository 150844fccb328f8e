// classpath: /usr/share/java/h2.jar
import java.sql.*;

/** Prints how many rows an H2 database has. Then it adds rows for ever, and prints each count that it has synced. */
public class Ledger {
    public static void main(String[] args) throws Exception {
        Statement statement = DriverManager.getConnection("jdbc:h2:" + args[0]).createStatement();
        statement.execute("create table if not exists entry(id int primary key, text varchar)");
        ResultSet rows = statement.executeQuery("select count(*), coalesce(max(id), 0) from entry where text = repeat(id, 500)");
        rows.next();
        int count = rows.getInt(1);
        if (count != rows.getInt(2)) throw new AssertionError("rows are missing or damaged");
        for (; ; ) {
            System.out.println(count++);
            statement.execute("insert into entry values(%d, repeat(%<d, 500))".formatted(count));
            statement.execute("checkpoint sync");
        }
    }
}
