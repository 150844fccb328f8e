// What `npm start` runs: recursion, an array loop, records, streams, a thread and an exception.
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

public class Tour {
    record Planet(String name, int moons) {}

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static int countPrimes(int limit) {
        boolean[] isComposite = new boolean[limit];
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (isComposite[n]) continue;
            count++;
            for (int multiple = 2 * n; multiple < limit; multiple += n) isComposite[multiple] = true;
        }
        return count;
    }

    public static void main(String[] args) throws Exception {
        int small = fibonacci(4);
        System.out.println("Hello from " + System.getProperty("java.vm.name"));
        System.out.println("fibonacci(4) = " + small + ", fibonacci(30) = " + fibonacci(30));

        var primes = new FutureTask<>(() -> countPrimes(1_000_000));
        new Thread(primes).start();
        System.out.println("Another thread counts " + primes.get() + " primes below a million");

        var planets = List.of(new Planet("Venus", 0), new Planet("Earth", 1), new Planet("Mars", 2));
        System.out.println(planets.stream()
                .filter(planet -> planet.moons() > 0)
                .map(Planet::name)
                .collect(Collectors.joining(" and ", "", " have moons")));

        try {
            System.out.println(1 / planets.get(0).moons());
        } catch (ArithmeticException exception) {
            System.out.println("Caught " + exception + " at " + exception.getStackTrace()[0]);
        }
    }
}
