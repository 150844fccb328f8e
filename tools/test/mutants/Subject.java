/** Code of many kinds that touches nothing outside itself, whichever of its bits is flipped. */
public class Subject implements Comparable<Subject> {
    static long total;
    int count;
    byte small;
    double real;
    Subject next;

    @Override public int compareTo(Subject other) { return count - other.count; }

    synchronized Subject link(Subject other, long by) {
        next = other;
        small += by;
        real = real / 3 + by;
        count++;
        return this;
    }

    static long numbers(int i, long j, float f, double d) {
        for (int round = 0; round < 6; round++) {
            i = (i * 31 + round) % 1009 ^ (short) j >> 3;
            j = (j << round) - i / (round + 1) + (long) d >>> 1;
            f = f * 1.5f - i;
            d = f < d ? d % 7 + j : -d / 2;
        }
        return i + j + (int) f + (long) d + (char) i;
    }

    static long arrays(int length) {
        long[][] longs = new long[2][length];
        byte[] bytes = new byte[length];
        Object[] objects = {longs, bytes, "text", new char[] {'a'}, null};
        long sum = 0;
        for (int index = 0; index < length; index++) {
            longs[index & 1][index] += bytes[index] = (byte) (index * 77);
            Object each = objects[index % objects.length];
            sum += each instanceof byte[] ? ((byte[]) each)[index] : longs[1][index];
        }
        return sum;
    }

    static int control(int key, Subject subject) {
        int result = 0;
        try {
            synchronized (subject) {
                switch (key) {
                    case 0: result = subject.next.next.count; break;
                    case 1: result = 7 / (key - 1); break;
                    case 2: result = ((Comparable<Subject>) subject).compareTo(subject.next);
                    default: switch (key * 100) { case 300: result += 5; break; case 9000: result--; }
                }
            }
        } catch (ArithmeticException | NullPointerException thrown) {
            result = -key - 2;
        } finally {
            total += result;
        }
        return result;
    }

    public static long run() {
        Subject subject = new Subject().link(new Subject(), 200).link(new Subject(), -3);
        long result = numbers(5, 1L << 40, 0.5f, 1e9) + arrays(9);
        for (int key = 0; key < 5; key++) result = result * 3 + control(key, subject);
        return result + total + subject.small + (long) subject.real;
    }
}
