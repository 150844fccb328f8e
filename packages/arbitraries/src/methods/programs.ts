import { Access, ClassBuilder, type CodeBuilder, Op, printMethod } from '@zerospot/classfile';
import type fc from 'fast-check';
import { boxClasses } from '../box.js';
import type { Call, Program } from '../differential/differential-runner.js';
import { edgesOf } from '../edges.js';
import { INDEX, operationFamilies } from '../operations.js';
import { isReference, loadableOf, OBJECT } from '../types.js';
import { writeMethod, type WrittenMethod } from './method-writer.js';
import { chooser, PlanArbitrary } from './plan.js';
import { keep, pushShared, supportClass } from './support-class.js';

/** Generated methods, and what they need in order to run on a Harness or on any JVM. */
export interface GeneratedProgram extends Program {
  /** The class `Generated` is first. The others vary only in the size of Box's superclass. */
  readonly classes: readonly Uint8Array[];
  /** Each is public, has no parameters, and returns a long that hashes what has been computed. */
  readonly calls: readonly Call[];
  /** A further call, whose result also hashes what has been stored in fields and arrays. */
  readonly digest: Call;
  /** How many methods were generated. */
  readonly methodCount: number;
  /** The methods as assembly, which is what fast-check prints of a counterexample. */
  toString(): string;
}

/** Bounds the size of what `programs` generates. */
export interface ProgramConstraints {
  /** The default is 3. */
  readonly maxMethods?: number;
  /** The steps in a method's outermost block, each a few instructions or a structure. The default is 24. */
  readonly maxSteps?: number;
  /** How deeply branches, loops, handlers and the like nest. The default is 3. */
  readonly maxDepth?: number;
  /** Whether methods may have `jsr` and `ret`. By default they may. */
  readonly subroutines?: boolean;
}

/** Past these, a method could outgrow the reach of a branch. */
const LIMITS = { maxMethods: [1, 8], maxSteps: [0, 60], maxDepth: [0, 4] } as const;

function pushArgument(
  code: CodeBuilder,
  type: string,
  choose: ReturnType<typeof chooser>,
): unknown {
  if (isReference(type)) {
    if (choose(Array.from({ length: 16 }, (_, index) => index === 15))) return code.push(null);
    return pushShared(
      code,
      type === OBJECT ? choose([OBJECT, OBJECT, '[I']) : type,
      choose([false, true]),
    );
  }
  if (type === INDEX) return code.push(choose([0, 1, 2, 3]));
  const [one, other] = [choose(edgesOf(type)), choose(edgesOf(type))];
  if (choose([true, true, false])) return code.push(loadableOf(type, one));
  // Something ordinary, that has many bits set.
  if (typeof one === 'bigint')
    return code.push(BigInt.asIntN(64, one * 0x9e37_79b9_7f4a_7c15n + BigInt(other)));
  const mixed = Math.imul(one, 0x9e37_79b9) + (Number(other) | 0);
  return code.push(type === 'I' ? mixed | 0 : loadableOf(type, mixed / 4099));
}

/** `runN` calls every method with constant arguments, and keeps the result or the exception. */
function writeRun(
  builder: ClassBuilder,
  name: string,
  methods: readonly WrittenMethod[],
  seed: number,
): void {
  const choose = chooser(seed);
  builder.method(Access.public | Access.static, name, '()J', (code) => {
    for (const { member, parameters, returns } of methods) {
      const [start, after] = [code.here(), code.label()];
      for (const type of parameters) pushArgument(code, type, choose);
      code.invoke(Op.invokestatic, 'Generated', member.name, member.descriptor);
      if (returns !== 'V') keep(code, returns);
      const end = code.here();
      code.jump(Op.goto, after).handler(start, end, code.here());
      code.invoke(Op.invokestatic, 'Support', 'caught', `(${OBJECT})V`).bind(after);
    }
    code.field(Op.getstatic, 'Support', 'hash', 'J').return('J');
  });
}

/**
 * Programs whose methods verify and end. They have values of all types, branches, loops, switches,
 * calls, fields, arrays, handlers, monitors, subroutines and stack shuffles, and shrink to a few
 * instructions. Some have vtables, field offsets or locals past 1,024.
 */
export function programs(constraints: ProgramConstraints = {}): fc.Arbitrary<GeneratedProgram> {
  const { maxMethods = 3, maxSteps = 24, maxDepth = 3 } = constraints;
  for (const [name, value] of Object.entries({ maxMethods, maxSteps, maxDepth })) {
    const [least, most] = LIMITS[name as keyof typeof LIMITS];
    if (Number.isInteger(value) && value >= least && value <= most) continue;
    throw new RangeError(`${name} must be an integer from ${least} to ${most}, not ${value}`);
  }
  const families = operationFamilies();
  const [support, boxes] = [supportClass(), boxClasses()];
  return new PlanArbitrary({ maxMethods, maxSteps, maxDepth }, constraints.subroutines ?? true).map(
    ({ methods: plans, runs: seeds, padding }) => {
      const builder = new ClassBuilder('Generated');
      const methods: WrittenMethod[] = [];
      for (const plan of plans) methods.push(writeMethod(builder, families, plan, methods));
      seeds.forEach((seed, index) => writeRun(builder, `run${index}`, methods, seed));
      return {
        classes: [builder.toBytes(), support, ...(padding > 0 ? boxClasses(padding) : boxes)],
        calls: seeds.map((_, index): Call => [`Generated.run${index}`]),
        digest: ['Support.digest'],
        methodCount: methods.length,
        toString: () =>
          [
            padding > 0 ? `// Box inherits ${padding} fields and as many methods.` : '',
            ...builder.file.methods.map((method) => printMethod(method)),
          ].join('\n'),
      };
    },
  );
}
