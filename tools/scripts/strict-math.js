// Holds every StrictMath function against `java`, bit for bit, at the edges of its branches and on
// random inputs. Run `npm run bundle` first.
//
//   node tools/scripts/strict-math.js [INPUTS for each function, 2000000] [SEED, 1]
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { compile, jdkTool, root, zerospot } from './support/programs.js';

const [inputs = '2000000', seed = '1', ...surplus] = process.argv.slice(2);
if (surplus.length > 0 || ![inputs, seed].every((word) => /^\d{1,8}$/.test(word))) {
  console.error('Usage: strict-math.js [INPUTS [SEED]], each a whole number of up to 8 digits');
  process.exit(2);
}
const { args } = compile(join(root, 'tools/programs/StrictMathBits.java'));

/** The lines that `java` and zerospot print, side by side. */
function linesOfBoth(...words) {
  const [theirs, ours] = [[jdkTool('java')], zerospot].map(([command, ...first]) =>
    execFileSync(command, [...first, ...args, inputs, seed, ...words], { maxBuffer: 2 ** 29 })
      .toString()
      .trimEnd()
      .split('\n'),
  );
  return theirs.map((line, index) => [line, ours[index]]);
}

for (const [theirs, ours] of linesOfBoth()) {
  const [name, count] = theirs.split(' ');
  if (theirs === ours) {
    console.log(`${name}: all ${count} results agree`);
    continue;
  }
  const wrong = linesOfBoth(name)
    .slice(0, -1)
    .filter(([expected, actual]) => expected !== actual);
  console.log(`${name}: ${wrong.length} of ${count} results differ. The first, as x, y and bits:`);
  console.log(`  java:     ${wrong[0][0]}\n  zerospot: ${wrong[0][1]}`);
  process.exitCode = 1;
}
