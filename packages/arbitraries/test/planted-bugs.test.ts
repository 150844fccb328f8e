import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';

// Each bug is planted in the source of zero-stack. `SEEDS=100` tries each on more seeds.
const SEEDS = Number(process.env.SEEDS ?? 3);

// prettier-ignore
const BUGS: [name: string, right: string, wrong: string][] = [
  ['popFrame leaves a word of a frame with two monitors', 'frame.next();\n    this.setField(StackField.sp, frame.sp);', 'const lost = this.topFrame.monitorCount === 2 ? 2 : 0; frame.next(); this.setField(StackField.sp, frame.sp - lost);'],
  ['popFrame leaves the locals', 'frame.next();\n    this.setField(StackField.sp, frame.sp);', 'const sp = frame.address + 2; frame.next(); this.setField(StackField.sp, sp);'],
  ['popFrame keeps the oldest frame as the top', 'this.setField(StackField.topFrame, frame.address);', 'if (frame.address) this.setField(StackField.topFrame, frame.address);'],
  ['popFrame of no frame is let pass', "if (frame.isDone) throw new StackBoundsError('underflow');", 'if (frame.isDone) return;'],
  ['the last word cannot be used', 'const sp = this.sp - words * Word.units;\n    if (sp < this.base)', 'const sp = this.sp - words * Word.units;\n    if (sp <= this.base)'],
  ['one word too many can be used', 'const sp = this.sp - words * Word.units;\n    if (sp < this.base)', 'const sp = this.sp - words * Word.units;\n    if (sp < this.base - 2)'],
  ['a pop reaches into the header', 'Word.units > this.stackBase) throw', 'Word.units > this.top) throw'],
  ['a peek reaches one word too deep', 'slot >= this.stackBase', 'slot > this.stackBase'],
  ['alloc takes a negative count', "checkCount(words, 'words');\n    const sp = this.roomFor(words);", 'const sp = this.roomFor(words);'],
  ['dropOperands drops a monitor', 'this.setField(StackField.sp, this.stackBase);', 'this.setField(StackField.sp, this.stackBase + (this.topFrame?.monitorCount ? 2 : 0));'],
  ['pushLong keeps 53 bits', 'i64[sp >> 1] = value;', 'i64[sp >> 1] = BigInt(Number(value));'],
  ['pushDouble needs room for one word', 'const sp = this.roomFor(2);\n    this.arena.f64', 'const sp = this.roomFor(1) - 2;\n    this.arena.f64'],
  ['popFloat reads an int', 'f32[this.drop(1)]', 'i32[this.drop(1)]'],
  ['a move forgets the locals', 'i32[address + FrameField.locals] += distance;', ''],
  ['a move forgets a stack base below monitors', 'i32[address + FrameField.stackBase] += distance;', 'i32[address + FrameField.stackBase] = address + distance + FrameField.stackBase;'],
  ['a move stops at an entry frame', 'if (!frame.isInterpreterFrame) continue;', 'if (frame.type === 1) break; if (frame.type === 4) continue;'],
  ['a move tramples a block that overlaps', 'i32.copyWithin(sp + distance, sp, top);', 'for (let at = sp; at < top; at++) i32[at + distance] = i32[at];'],
  ['a move refuses an exact fit', 'words < this.usedWords', 'words <= this.usedWords'],
  ['a move relocates only 12 frames', 'const { address } = frame;', 'const { address } = frame; if ((frame.count = (frame.count ?? 0) + 1) > 12) break;'],
  ['a call needs no arguments', 'parameterUnits > stack.operandCount * Word.units', 'false'],
  ['a call that overflows links its frame', 'stack.alloc((stack.sp - frame', 'stack.topFrameAddress = frame; stack.alloc((stack.sp - frame'],
  ['a new frame keeps an old bcp', 'i32[frame + FrameField.bcp] = i32[method + MethodField.code];', ''],
  ['an entry frame loses its call wrapper', 'callWrapper] = callWrapper;', 'callWrapper] = callWrapper & 0xffff;'],
  ['a stub frame has an entry frame\'s base', 'return frame + FrameField.frameType;', 'return frame + EntryFrameField.last;'],
  ['addMonitor moves no operands', 'i32.copyWithin(sp, sp + Word.units, slot + Word.units);', ''],
  ['addMonitor moves half of each long', 'i32.copyWithin(sp, sp + Word.units, slot + Word.units);', 'for (let at = sp; at < slot; at += 2) i32[at] = i32[at + 2];'],
  ['addMonitor does not store a free slot', 'i32[oopAddrInSlot(slot)] = object;', 'if (object) i32[oopAddrInSlot(slot)] = object;'],
  ['addMonitor works on an older frame', 'stack.topFrameAddress !== address ||', ''],
  ['the fifth monitor is the first', 'firstMonitor - slot * Word.units', 'firstMonitor - (slot & 3) * Word.units'],
  ['a local\'s index has eight bits', '0 - index * Word.bytes', '0 - (index & 0xff) * Word.bytes'],
  ['localLong reads the other word', 'return longInSlot(this.stack.arena, slot);', 'return longInSlot(this.stack.arena, slot + 2);'],
  ['an index may be one past the end', 'index < count', 'index <= count'],
];

/** The packages, with `right` replaced by `wrong` in the one place where zero-stack has it. */
async function withBug(right: string, wrong: string) {
  let places = 0;
  const plant = ({ path }) => {
    const parts = readFileSync(path, 'utf8').split(right);
    places += parts.length - 1;
    return { contents: parts.join(wrong), loader: 'ts' };
  };
  const contents = `export * from '@zerospot/arena'; export * from '@zerospot/zero-stack';
    export * from '../src/stacks/frame-commands.js';`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL('.', import.meta.url)) },
    bundle: true,
    format: 'cjs',
    conditions: ['source'],
    external: ['fast-check'],
    write: false,
    plugins: [{ name: 'plant', setup: (it) => it.onLoad({ filter: /zero-stack.src/ }, plant) }],
  });
  expect(places).toBe(1);
  const module = { exports: {} };
  new Function('module', 'require', outputFiles[0].text)(module, () => fc);
  return module.exports;
}

/** How the README's property fares on each seed, with fast-check's default of 100 runs. */
function outcomes({ Arena, ZeroStack, frameCommands }, seeds: number) {
  const arena = new Arena();
  const property = fc.property(fc.commands(frameCommands()), (commands) => {
    const model = { capacity: 40, frames: [] };
    fc.modelRun(() => ({ model, real: ZeroStack.create(40, arena) }), commands);
  });
  const first = fc.readConfigureGlobal().seed;
  return Array.from({ length: seeds }, (_, index) =>
    fc.check(property, { seed: first + 1009 * index, endOnFailure: true }),
  );
}

test('with no bug the property holds', async () => {
  const [{ failed }] = outcomes(await withBug('index < count', 'count > index'), 1);
  expect(failed).toBe(false);
});

test.each(BUGS)('the property finds that %s', async (name, right, wrong) => {
  const all = outcomes(await withBug(right, wrong), SEEDS);
  if (process.env.SEEDS)
    console.log(Math.max(...all.map((it) => it.numRuns)), 'runs at most:', name);
  expect(all.filter(({ failed }) => !failed).map(({ seed }) => seed)).toEqual([]);
});
