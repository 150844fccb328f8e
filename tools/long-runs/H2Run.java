// classpath: /usr/share/java/h2.jar
// debian: libh2-java
// H2 in memory: inserts, updates by key, and joins with grouping.
import java.sql.*;

public class H2Run {
    public static void main(String[] args) throws SQLException {
        int rounds = 20 * (args.length > 0 ? Integer.parseInt(args[0]) : 1);
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:"); Statement ddl = db.createStatement()) {
            ddl.execute("create table customer(id int primary key, name varchar(40), region int)");
            ddl.execute("create table purchase(id int primary key, customer int, cents bigint)");
            ddl.execute("create index on purchase(customer)");
            ddl.execute("insert into customer select x, 'name' || x, mod(x, 12) from system_range(0, 499)");
            db.setAutoCommit(false);
            PreparedStatement insert = db.prepareStatement("insert into purchase values(?, ?, ?)");
            PreparedStatement update = db.prepareStatement("update purchase set cents = cents + 7 where id = ?");
            PreparedStatement delete = db.prepareStatement("delete from purchase where id < ?");
            PreparedStatement report = db.prepareStatement("select region, count(*), sum(cents) from customer c"
                    + " join purchase p on p.customer = c.id where cents > ? group by region order by region");
            long checksum = 0;
            for (int round = 0, id = 0; round < rounds; round++) {
                for (int i = 0; i < 1000; i++, id++) {
                    insert.setInt(1, id);
                    insert.setInt(2, id * 7 % 500);
                    insert.setLong(3, id * 7919L % 10_000);
                    insert.executeUpdate();
                    update.setInt(1, id - i * 3);
                    checksum += update.executeUpdate();
                }
                delete.setInt(1, id - 5000);
                checksum += delete.executeUpdate();
                db.commit();
                report.setInt(1, round % 100);
                try (ResultSet rows = report.executeQuery()) {
                    while (rows.next()) checksum = checksum * 31 + rows.getInt(2) + rows.getLong(3);
                }
            }
            System.out.println(checksum);
        }
    }
}
