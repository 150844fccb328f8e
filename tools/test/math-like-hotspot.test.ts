import { expect, test } from 'vitest';
import { compileJava } from './support/jdk.js';
import { runJava, runZerospot } from './support/launch.js';

const NAMES = ['sin', 'cos', 'tan', 'log', 'log10', 'exp', 'pow'];

const SOURCE = `
import java.util.Random;

public class Results {
  static final StringBuilder out = new StringBuilder();

  static void row(double x, double y) {
    for (double each : new double[] {Math.sin(x), Math.cos(x), Math.tan(x), Math.log(x), Math.log10(x), Math.exp(x), Math.pow(x, y)}) {
      out.append(Double.doubleToLongBits(each)).append(' ');
    }
    out.append('\\n');
  }

  public static void main(String[] args) {
    if (args[0].equals("edges")) {
      double[] values = {0, -0.0, 1, -1, 2, -2, 0.5, 3, -3, 10, 100, 1e6, 1e-300, Math.E, Math.PI, Math.PI / 2,
        Math.PI / 4, Math.PI / 6, Double.MIN_VALUE, Double.MAX_VALUE, 1 / 0.0, -1 / 0.0, Double.NaN};
      for (double x : values) for (double y : values) row(x, y);
      for (int n = -22; n <= 22; n++) row(10, n);
    } else {
      Random random = new Random(1);
      double[] scales = {1e-5, 0.3, 1, 4, 50, 1e5};
      for (int i = 0; i < 6000; i++) {
        double x = random.nextGaussian() * scales[i % 6];
        row(i % 5 == 0 ? 1 + x / 100 : x, i % 7 < 3 ? random.nextInt(40) - 20 : random.nextGaussian() * 9);
      }
    }
    System.out.print(out);
  }
}`;

/** For each function, by how many ulps each result differs from java's. */
async function differences(inputs: string) {
  const args = ['-cp', compileJava({ 'Results.java': SOURCE }), 'Results', inputs];
  const outcomes = await Promise.all([runZerospot(args), runJava(['-Xint', ...args])]);
  const [ours, theirs] = outcomes.map(({ stdout }) =>
    stdout
      .trim()
      .split('\n')
      .map((line) => line.trim().split(' ').map(BigInt)),
  );
  expect(ours.length).toBeGreaterThan(500);
  return NAMES.map((_, at) =>
    theirs.map((row, index) => Math.abs(Number(ours[index][at] - row[at]))),
  );
}

// HotSpot's functions for other processors are not as close to the nearest double.
const onX64 = test.runIf(process.arch === 'x64');

onX64("Math gives java's results at the edges and for round numbers", async () => {
  for (const [at, ulps] of (await differences('edges')).entries()) {
    expect(
      ulps.flatMap((each, row) => (each > 0 ? row : [])),
      NAMES[at],
    ).toEqual([]);
  }
});

onX64("Math is within an ulp of java's, and nearly always the same", async () => {
  for (const [at, ulps] of (await differences('random')).entries()) {
    expect(Math.max(...ulps), NAMES[at]).toBeLessThanOrEqual(1);
    expect(ulps.filter(Boolean).length / ulps.length, NAMES[at]).toBeLessThan(0.005);
  }
});
