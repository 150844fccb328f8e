// release: 21
/** What short programs do all the time, and what loads many classes on the later releases. */
public class FirstUses {
    sealed interface Shape {}
    record Circle(int radius) implements Shape {}
    record Square(String name) implements Shape {}

    public static void main(String[] args) throws Exception {
        for (Shape shape : new Shape[] {new Circle(1), new Square("a")}) {
            System.out.printf("%s %d%n", shape, switch (shape) {
                case Circle(int radius) -> radius;
                case Square square -> square.hashCode();
            });
        }
        Thread.ofVirtual().start(Thread::yield).join();
        System.exit(0);
    }
}
