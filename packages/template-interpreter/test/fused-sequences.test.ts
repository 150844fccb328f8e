import { Arena } from '@zerospot/arena';
import {
  ArrayField,
  Global,
  KlassField,
  MethodField,
  ThreadField,
} from '@zerospot/arena/constants';
import { trapTraits } from '@zerospot/interpreter';
import { Bytecode, CacheEntry, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { EntryFrame, InterpreterFrame, newMethodRecord, ZeroStack } from '@zerospot/zero-stack';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TemplateInterpreter, whyUnavailable } from '../src/index.js';
import { createTemplateTable } from '../src/template-table.js';
import { isWide } from '../src/tos-state.js';

// A world where any code is safe. Every even unit holds null or the address of an object that is
// also a long array, and the addresses are small enough to be indices. Every odd unit holds an
// ordinary float, which is also the high half of an ordinary double.
const [WORLD, LAST_OBJECT, WORLD_END, OBJECT_UNITS] = [2048, 4000, Global.end, 32];
const [LOCALS, OPERANDS, STACK_UNITS, SELECTOR] = [12, 24, 192, 2];
/** Deeper than any sequence reaches, so that it is never the result of arithmetic. */
const RECEIVER = 32;
const PREFIXES = ['nop', 'iload', 'lload', 'fload', 'dload'].map((name) => Bytecode[name]);

const table = createTemplateTable();
const bytecodeOf = new Map([...table.bytecodes].map(([bytecode, each]) => [each, bytecode]));
const sequences = table.forms.filter(({ templates }) => templates.length > 1);

class World {
  arena = new Arena();
  thread = this.arena.malloc.allocate(ThreadField.size + STACK_UNITS);
  stack = new ZeroStack(this.arena, this.thread);
  klass = this.arena.metadata.allocate(KlassField.vtable + 2);
  callee = this.method(0, [[Bytecode.return_to_runtime, 0, 0]]);
  random = fc.sample(fc.noBias(fc.nat()), 4099);
  drawn = 0;

  constructor(options) {
    const { i32, metadata } = this.arena;
    this.interpreter = new TemplateInterpreter(this.arena, options);
    const selectors = metadata.allocate(4);
    i32.set([SELECTOR, this.callee], selectors);
    i32[this.klass + KlassField.selectorTable] = selectors;
    i32[this.klass + KlassField.vtable] = this.callee;
    i32[this.klass + KlassField.elementKlass] = this.klass;
    i32[this.klass + KlassField.display] = this.klass;
    i32[this.klass + KlassField.instanceSize] = 4;
    i32[this.klass + KlassField.byteMask] = 0xff;
    this.scramble(WORLD, WORLD_END);
    for (let object = WORLD; object < LAST_OBJECT; object += OBJECT_UNITS) {
      i32[object] = this.klass;
      i32[object + ArrayField.length] = LAST_OBJECT - 200;
    }
  }

  below(limit) {
    return this.random[this.drawn++ % this.random.length] % limit;
  }

  value() {
    return this.below(12) === 0 ? 0 : WORLD + OBJECT_UNITS * this.below(60);
  }

  scramble(start, end) {
    for (let unit = start; unit < end; unit += 2) {
      this.arena.i32.set([this.value(), 0x3ff0_0000 + this.below(0x40_0000)], unit);
    }
  }

  method(maxLocals, records) {
    const { i32, metadata } = this.arena;
    const method = newMethodRecord(this.arena, { parameterWords: 0, maxLocals });
    const code = metadata.allocate(4 * records.length);
    records.forEach(([bytecode, a, b], index) => {
      const operand = typeof b === 'function' ? b(code) : b;
      i32.set([bytecode | (bytecode << 8) | (a << 16), operand], code + 2 * index);
    });
    i32[method + MethodField.code] = code;
    i32[method + MethodField.cacheOffset] = 2 * records.length;
    i32[method + MethodField.kind] = MethodKind.zerolocals;
    return method;
  }

  /** A table of either kind, with only a default. */
  switchTable(next) {
    const table = this.arena.metadata.allocate(4);
    this.arena.i32.set([next, 0, 0], table);
    return table;
  }

  /** A and B for an instruction. A goto skips one record, and other branches leave the sequence. */
  operands(bytecode, index) {
    const name = Bytecode[bytecode].replace('fast_', '');
    const half = name.startsWith('f') ? 1 : 0;
    // What is stored may be no address, so it goes where nothing is loaded from.
    const isStore = /store|put|iinc/.test(name);
    const place = 2 * (this.below(4) + (isStore ? 5 : 0)) + half;
    if (name === 'goto') return [this.below(2), (code) => code + 2 * (index + 2)];
    if (/^if/.test(name)) return [this.below(2), this.arena.i32[this.callee + MethodField.code]];
    if (/switch/.test(name)) return [0, (code) => this.switchTable(code + 2 * (index + 1))];
    if (/^(.load|.store|iinc)$/.test(name)) return [3, -2 - place + 2 * half];
    if (/field/.test(name)) return [0xff0, 8 + place];
    if (/[tg]static|const_wide|dconst/.test(name)) return [0xff0, WORLD + 8 + place];
    if (/invoke(static|direct)/.test(name)) return [RECEIVER, this.callee];
    if (name === 'invokevirtual') return [RECEIVER, KlassField.vtable];
    if (name === 'invokeinterface') return [RECEIVER, SELECTOR];
    if (name === 'newarray') return [2, this.klass];
    if (/^(new|checkcast|instanceof)/.test(name)) return [KlassField.display, this.klass];
    return [0, half ? 0x4040_0000 : this.value()];
  }

  /** Builds a frame that will run `prefix`, by itself, and then the sequence. */
  prepare(prefix, bytecodes) {
    const { arena, stack, thread } = this;
    const stop = [Bytecode.return_to_runtime, 0, 0];
    const records = [[Bytecode.resolve, ...this.operands(Bytecode.iload)]];
    for (const bytecode of bytecodes) {
      records.push([bytecode, ...this.operands(bytecode, records.length)]);
      if (bytecode === Bytecode.goto) records.push(stop);
    }
    const method = this.method(LOCALS, [...records, stop, stop]);
    const { i32 } = arena;
    const cacheEntry = i32[method + MethodField.code] + i32[method + MethodField.cacheOffset];
    i32[cacheEntry] = prefix << CacheEntry.resolvedShift;

    this.scramble(thread + ThreadField.size, thread + ThreadField.size + STACK_UNITS);
    stack.setUp(thread + ThreadField.size, STACK_UNITS / 2);
    EntryFrame.build(stack);
    InterpreterFrame.build(stack, method);
    stack.alloc(OPERANDS);
    i32[thread + ThreadField.callee] = 0;
    i32[thread + ThreadField.budget] = 1 + this.below(4);
    i32[thread + ThreadField.tlabTop] = LAST_OBJECT;
    i32[thread + ThreadField.tlabEnd] = LAST_OBJECT + 2000 * this.below(4);
  }

  /** Runs one instruction at a time, and notes which units of the operands hold nothing. */
  step(bytecodes, spare) {
    const { i32 } = this.arena;
    for (let index = 0; ; index++) {
      const trap = this.interpreter.step(this.thread, i32[this.thread + ThreadField.budget]);
      const { from, to } = table.bytecodes.get(bytecodes[index]) ?? {};
      const { sp } = this.stack;
      if (index < bytecodes.length) {
        for (let word = this.stack.base; word <= sp; word += 2) spare.add(word + 1).delete(word);
        const copiesWide = bytecodes[index] === Bytecode.dup2 && spare.has(sp + 6);
        if (copiesWide || isWide(to === 'jumps' ? from : to))
          spare
            .add(sp + 2)
            .add(sp + 3)
            .delete(sp + 1);
      }
      if (trap !== Trap.step) return trap;
    }
  }

  /** The outcome of a sequence when stepped, and when fused. */
  compare(prefix, bytecodes) {
    const { i32 } = this.arena;
    const { thread, stack } = this;
    this.prepare(prefix, bytecodes);
    const [world, state] = [i32.slice(WORLD, WORLD_END), i32.slice(thread, stack.top)];
    const spare = new Set();
    const outcomeOf = (trap) => {
      const { topFrameAddress, top } = stack;
      const start = trapTraits[trap].throws ? stack.topFrame.stackBase : stack.sp;
      const outcome = {
        trap: Trap[trap],
        topFrameAddress,
        budget: i32[thread + ThreadField.budget],
        stack: [...i32.subarray(start, top)].filter((_, unit) => !spare.has(start + unit)),
        world: Buffer.from(i32.slice(WORLD, WORLD_END).buffer).toString('latin1'),
      };
      i32.set(world, WORLD);
      i32.set(state, thread);
      return outcome;
    };
    const stepped = outcomeOf(this.step([prefix, ...bytecodes], spare));
    const budget = i32[thread + ThreadField.budget];
    return { stepped, fused: outcomeOf(this.interpreter.run(thread, budget)) };
  }
}

describe.skipIf(whyUnavailable())('a fused sequence', () => {
  it.each([
    ['with all that the CPU has', {}],
    ['on a baseline CPU', { cpuFeatures: { bmi2: false, fma: false } }],
    ['with no top-of-stack caching', { useTosCaching: false }],
  ])('does what its instructions do in turn, from every TosState, %s', (_, options) => {
    const world = new World(options);
    let finished = 0;
    for (const { name, templates } of sequences) {
      const bytecodes = templates.map((template) => bytecodeOf.get(template));
      for (const prefix of PREFIXES) {
        const { stepped, fused } = world.compare(prefix, bytecodes);
        expect(fused, `${Bytecode[prefix]}, then ${name}`).toEqual(stepped);
        if (fused.trap === 'returned') finished++;
      }
    }
    expect(finished).toBeGreaterThan((sequences.length * PREFIXES.length) / 2);
    world.interpreter.dispose();
  });
});
