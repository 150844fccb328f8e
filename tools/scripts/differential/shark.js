import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('../../..', import.meta.url));

const ENTRY = `
  export { programs } from '@zerospot/arbitraries';
  export { CppInterpreter } from '@zerospot/cpp-interpreter';
  export { Harness } from '@zerospot/harness';
  export { startShark, withShark } from '@zerospot/shark';`;

/**
 * Builds what a trial needs from source.
 *
 * @param bugs By name: a file of Shark's, some text in it, and a wrong text. Each takes effect only
 *   while `globalThis.plantedBug` is its name, so one build serves for all.
 */
export async function bundleShark(bugs = {}) {
  const plant = (path) =>
    Object.entries(bugs).reduce(
      (source, [name, [file, right, wrong]]) => {
        if (!path.endsWith(join('shark/src', file))) return source;
        if (!source.includes(right)) throw new Error(`"${right}" is no longer in ${file}`);
        return source.replace(right, `(globalThis.plantedBug === '${name}' ? ${wrong} : ${right})`);
      },
      readFileSync(path, 'utf8'),
    );
  const setup = ({ onLoad }) =>
    onLoad({ filter: /packages.shark.src/ }, ({ path }) => ({
      contents: plant(path),
      loader: 'ts',
    }));

  // From here the dependencies are found.
  const cache = join(root, 'node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const directory = mkdtempSync(join(cache, 'shark-'));
  try {
    const outfile = join(directory, 'main.mjs');
    await build({
      stdin: { contents: ENTRY, resolveDir: root },
      outfile,
      bundle: true,
      format: 'esm',
      platform: 'node',
      target: 'node20',
      conditions: ['source'],
      external: ['fast-check', 'embedded:*'],
      plugins: [{ name: 'planted-bugs', setup }],
    });
    return await import(pathToFileURL(outfile).href);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

/** One program in this many is left to `-Xcomp`'s policy, which also enters frames in the middle. */
const EAGER_SHARE = 64;
const EAGER_ROUNDS = 8;

/** Nothing grows hot by itself, and one run makes a profile conclusive. */
const ON_DEMAND = { compileThreshold: 2 ** 26, optimizeThreshold: 50 };

const isGenerated = ({ holder, name }) => holder.name === 'Generated' && !name.startsWith('run');

function resultsOf(harness, { calls, digest }) {
  return [...calls, digest]
    .map((call) => {
      const { value, thrown } = harness.call(...call);
      return thrown ?? value;
    })
    .join();
}

/** Runs generated programs on the switch interpreter, and with Shark. */
export class SharkTrial {
  /** How many of the generated methods have been compiled, and how many of those optimised. */
  compiled = 0;
  optimized = 0;

  /** Takes what `bundleShark` gives, and the most steps in a method's outermost block. */
  constructor({ CppInterpreter, Harness, programs, startShark, withShark }, maxSteps = 12) {
    const newSwitch = (arena) => new CppInterpreter(arena);
    this.programs = programs({ maxMethods: 8, maxSteps, subroutines: false });
    this.startShark = startShark;
    this.reference = new Harness(newSwitch);
    this.subject = new Harness(withShark(newSwitch));
  }

  /** Throws if the results differ. Some programs also leave compiled code, and move their objects, all the time. */
  run(program, isEager = program.classes[0].length % EAGER_SHARE === 0) {
    const { reference, subject } = this;
    const isStressed = (program.classes[0].length >> 6) % 4 === 0;
    const [compiled, optimized] = [new Set(), new Set()];
    const onModule = (_, functions) => {
      for (const { method, name } of functions.filter((each) => isGenerated(each.method))) {
        compiled.add(method);
        if (name.endsWith('tier 2')) optimized.add(method);
      }
    };
    const round = () => {
      const [expected, actual] = [reference, subject].map((each) => resultsOf(each, program));
      if (actual !== expected)
        throw new Error(`The switch gives ${expected}\nShark gives ${actual}`);
    };
    reference.reset(program.classes, { verify: false });
    subject.reset(program.classes, { verify: false, budget: 1e7, scavengeALot: isStressed });
    const shark = this.startShark(subject.vm, {
      ...(isEager ? { compileAtOnce: true, optimizeThreshold: 2 } : ON_DEMAND),
      deoptimizeALot: isStressed,
      onModule,
    });
    round();
    if (isEager) for (let count = 1; count < EAGER_ROUNDS; count++) round();
    else {
      const methods = [...subject.vm.klasses.all()]
        .filter(({ name }) => !name.startsWith('java/'))
        .flatMap((klass) => klass.methods)
        .filter(({ name }) => !/^(run\d|digest|<clinit>)/.test(name));
      shark.compile(methods, 1);
      round();
      shark.compile(methods.filter(isGenerated), 2);
      round();
    }
    this.compiled += compiled.size;
    this.optimized += optimized.size;
  }
}
