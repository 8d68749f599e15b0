import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Random;

/** Database MILLISECONDS: updates and queries H2, which must be on the class path. Gives the transactions done. */
public class Database {
    static final int ROWS = 20_000;
    static Connection connection;

    public static Object run(String[] arguments) throws Exception {
        if (connection == null) {
            connection = DriverManager.getConnection("jdbc:h2:mem:bench");
            connection.createStatement().execute("create table account(id int primary key, balance bigint, note varchar)"
                    + " as select x, 0, '' from system_range(0, " + ROWS + ")");
        }
        Random random = new Random(1);
        long deadline = Driver.deadline(Driver.number(arguments, 0, 1000)), done = 0;
        try (PreparedStatement update = connection.prepareStatement("update account set balance = balance + 1, note = ? where id = ?");
             PreparedStatement query = connection.prepareStatement("select sum(balance) from account where id between ? and ? + 20")) {
            for (; System.nanoTime() < deadline; done++) {
                int id = random.nextInt(ROWS);
                update.setString(1, "note " + done);
                update.setInt(2, id);
                update.executeUpdate();
                query.setInt(1, id);
                query.setInt(2, id);
                try (ResultSet result = query.executeQuery()) {
                    result.next();
                }
            }
        }
        return done;
    }
}
