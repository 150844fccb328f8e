import java.util.*;
import java.util.function.DoubleBinaryOperator;

/**
 * A digest of each StrictMath function's results: at the edges of fdlibm's branches, and at random.
 * tools/scripts/strict-math.js passes how many random inputs to draw, a seed, and, to have every
 * result printed, a function's name.
 */
public class StrictMathBits {
    /** The high words at which some function takes another branch. */
    static final int[] BOUNDS = {
        0, 0x00100000, 0x3c600000, 0x3c800000, 0x3c900000, 0x3e200000, 0x3e300000, 0x3e400000, 0x3fc62e42, 0x3fd2bec3,
        0x3fd33333, 0x3fd62e42, 0x3fda827a, 0x3fdc0000, 0x3fe00000, 0x3fe0a2b2, 0x3fe59428, 0x3fe60000, 0x3fe6a09e,
        0x3fe90000, 0x3fe921fb, 0x3fef3333, 0x3ff00000, 0x3ff0a2b2, 0x3ff30000, 0x3ff6147a, 0x3ff6a09c, 0x3ff6b851,
        0x3ff921fb, 0x40000000, 0x4002d97c, 0x40038000, 0x40080000, 0x40360000, 0x4043687a, 0x404921fb, 0x40862e42,
        0x408633ce, 0x40874910, 0x413921fb, 0x43400000, 0x44100000, 0x7ff00000,
    };
    static final double[] SPECIAL = {
        0, Double.MIN_VALUE, Double.MIN_NORMAL, 0x1p-61, 0.5, 1, 2, 3, 0x1p60, 0x1p61, Double.MAX_VALUE, 1 / 0.0, Double.NaN,
    };
    /** Where results overflow, and the double that is nearest of all to a multiple of pi/2. */
    static final double[] HARD = {709.782712893384, 710.4758600739439, 745.1332191019411, 6381956970095103.0 * 0x1p797};

    static SplittableRandom random;
    static DoubleBinaryOperator function;
    static boolean printsAll;
    static long digest, count;

    static void check(double x, double y) {
        long bits = Double.doubleToLongBits(function.applyAsDouble(x, y));
        digest = Long.rotateLeft(digest, 7) * 31 + bits;
        count++;
        if (printsAll) System.out.println(Double.toHexString(x) + " " + Double.toHexString(y) + " " + Long.toHexString(bits));
    }

    static void bothSigns(double x) {
        check(x, 1.5);
        check(-x, -3);
    }

    static double stepped(double x, long ulps) {
        return Double.longBitsToDouble(Double.doubleToRawLongBits(x) + ulps);
    }

    static double nearBound() {
        long high = BOUNDS[random.nextInt(BOUNDS.length)] + random.nextInt(-4, 5);
        return Double.longBitsToDouble(high << 32 | random.nextLong() >>> 32);
    }

    static double draw() {
        double x = switch (random.nextInt(8)) {
            case 0 -> Double.longBitsToDouble(random.nextLong());
            case 1 -> Math.scalb(1 + random.nextDouble(), random.nextInt(-64, 70));
            case 2 -> random.nextDouble();
            case 3 -> Math.scalb(random.nextDouble(), random.nextInt(11));
            case 4 -> nearBound();
            // The logarithms' bounds recur in every binade, and those of log1p lie 1 lower.
            case 5 -> Math.scalb(nearBound(), random.nextInt(-4, 30)) - random.nextInt(2);
            // Where the reduction of an angle, or of an exponent, cancels or takes the next multiple.
            default -> {
                double multiple = random.nextLong(1L << random.nextInt(1, 30)) + 1;
                double unit = random.nextInt(3) > 0 ? Math.PI / 4 : 0.6931471805599453 / 2;
                yield stepped(multiple * unit, random.nextLong() >> random.nextInt(24, 64));
            }
        };
        return random.nextBoolean() ? x : -x;
    }

    static void edges() {
        for (long bound : BOUNDS) {
            for (long high = bound; high <= bound + 1; high++) {
                for (int ulps = -1; ulps <= 0; ulps++) bothSigns(Double.longBitsToDouble((high << 32) + ulps));
            }
        }
        for (double x : HARD) for (int ulps = -1; ulps <= 1; ulps++) bothSigns(stepped(x, ulps));
        for (int n = 1; n <= 34; n++) bothSigns(n * (Math.PI / 2));
        for (double x : SPECIAL) for (double y : SPECIAL) for (int signs = 0; signs < 4; signs++) {
            check(signs < 2 ? x : -x, signs % 2 == 0 ? y : -y);
        }
    }

    static double apply(String name, double x, double y) {
        return switch (name) {
            case "sin" -> StrictMath.sin(x);
            case "cos" -> StrictMath.cos(x);
            case "tan" -> StrictMath.tan(x);
            case "asin" -> StrictMath.asin(x);
            case "acos" -> StrictMath.acos(x);
            case "atan" -> StrictMath.atan(x);
            case "atan2" -> StrictMath.atan2(x, y);
            case "sinh" -> StrictMath.sinh(x);
            case "cosh" -> StrictMath.cosh(x);
            case "tanh" -> StrictMath.tanh(x);
            case "exp" -> StrictMath.exp(x);
            case "expm1" -> StrictMath.expm1(x);
            case "log" -> StrictMath.log(x);
            case "log10" -> StrictMath.log10(x);
            case "log1p" -> StrictMath.log1p(x);
            case "pow" -> StrictMath.pow(x, y);
            case "sqrt" -> StrictMath.sqrt(x);
            case "cbrt" -> StrictMath.cbrt(x);
            case "hypot" -> StrictMath.hypot(x, y);
            case "IEEEremainder" -> StrictMath.IEEEremainder(x, y);
            case "fma" -> StrictMath.fma(x, y, -x * y);
            case "rint" -> StrictMath.rint(x);
            case "floor" -> StrictMath.floor(x);
            default -> StrictMath.ceil(x);
        };
    }

    public static void main(String[] args) {
        int draws = args.length > 0 ? Integer.parseInt(args[0]) : 1500;
        printsAll = args.length > 2;
        String names = "sin cos tan asin acos atan atan2 sinh cosh tanh exp expm1 log log10 log1p pow sqrt cbrt hypot "
            + "IEEEremainder fma rint floor ceil";
        random = new SplittableRandom(args.length > 1 ? Long.parseLong(args[1]) : 17);
        double[] inputs = new double[draws + 1];
        for (int i = 0; i <= draws; i++) inputs[i] = draw();
        for (String name : (printsAll ? args[2] : names).split(" ")) {
            function = (x, y) -> apply(name, x, y);
            digest = count = 0;
            edges();
            for (int i = 0; i < draws; i++) check(inputs[i], inputs[i + 1]);
            System.out.println(name + " " + count + " " + Long.toHexString(digest));
        }
    }
}
