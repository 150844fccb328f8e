import { readFileSync } from 'node:fs';
import { Arena } from '@zerospot/arena';
import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { Harness } from '@zerospot/harness';
import { Bytecode, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { describe, expect, it } from 'vitest';
import { detectCpuFeatures } from '../src/cpu-features.js';
import { itos, rax, TemplateInterpreter, TosState, whyUnavailable } from '../src/index.js';

const sums = new ClassBuilder('Sums');
sums.method(Access.static, 'upTo', '(I)I', (code) => {
  code.push(0).store('I', 1);
  const loop = code.here();
  code.load('I', 1).load('I', 0).op(Op.iadd).store('I', 1);
  code.iinc(0, -1).load('I', 0).jump(Op.ifgt, loop).load('I', 1).return('I');
});

const harnessWith = (options) =>
  new Harness((arena) => new TemplateInterpreter(arena, options), [sums]);
const membersOf = (names) => Object.values(names).filter((value) => typeof value === 'number');

describe('TemplateInterpreter', () => {
  it('has an entry for every MethodKind', () => {
    const interpreter = new TemplateInterpreter(new Arena());
    const missing = membersOf(MethodKind).filter((kind) => !interpreter.entryForKind(kind));
    expect(missing).toEqual([]);
    expect(() => interpreter.setEntryForKind(MethodKind.empty, 1)).toThrow(RangeError);
  });

  it.runIf(process.platform === 'linux' && !whyUnavailable())(
    'finds the features that Linux does',
    () => {
      const flags = /^flags\s*:(.*)/m.exec(readFileSync('/proc/cpuinfo', 'utf8'))![1].split(' ');
      expect(detectCpuFeatures()).toEqual({
        bmi2: flags.includes('bmi2'),
        fma: flags.includes('fma'),
      });
    },
  );

  it('refuses to run once it is disposed of', () => {
    const harness = harnessWith();
    harness.dispose();
    harness.dispose();
    expect(() => harness.call('Sums.upTo', 3)).toThrow('disposed of');
  });

  it('names every codelet in the perf map, in order', () => {
    const lines = new TemplateInterpreter(new Arena()).perfMap().trimEnd().split('\n');
    let end = 0;
    for (const line of lines) {
      const [start, size] = line.split(' ').map((field) => parseInt(field, 16));
      expect(start).toBeGreaterThanOrEqual(end);
      end = start + size;
    }
    expect(lines[0]).toMatch(/^[\da-f]+ [\da-f]+ resume stub$/);
  });
});

describe('a replaced template', () => {
  /** Adds `extra` to what the built-in template leaves. */
  const adding = (bytecode, extra) => (define, table) => {
    const { from, generate } = table.get(bytecode);
    define(bytecode, from, itos, (masm) => {
      generate(masm);
      masm.addl(rax, extra);
    });
  };
  const sumWith = (options) => harnessWith(options).call('Sums.upTo', 100).value;

  it.each([true, false])(
    'runs in place of fused sequences, with TOS caching %s',
    (useTosCaching) => {
      expect(sumWith({ useTosCaching, templates: adding(Bytecode.iadd, 1) })).toBe(5150);
    },
  );

  it('leaves alone a Bytecode that shared the old template', () => {
    const same = new ClassBuilder('Same');
    same.method(Access.static, 'int', '(I)I', (code) => code.load('I', 0).return('I'));
    same.method(Access.static, 'object', '([I)[I', (code) =>
      code.op(Op.nop).load('A', 0).op(Op.nop).return('A'),
    );
    const templates = adding(Bytecode.iload, 2);
    const harness = new Harness((arena) => new TemplateInterpreter(arena, { templates }), [same]);
    expect([harness.call('Same.int', 0), harness.call('Same.object', 0)]).toEqual([
      { value: 2 },
      { value: 0 },
    ]);
  });

  it('can raise a trap', () => {
    const templates = (define) =>
      define(Bytecode.iadd, itos, 'jumps', (masm) => masm.jmp(masm.throwing(Trap.divideByZero)));
    expect(harnessWith({ templates }).call('Sums.upTo', 1).thrown).toBe(
      'java/lang/ArithmeticException',
    );
  });

  it('neither comes from the image cache nor gets into it', () => {
    const imageCache = new Map();
    const changes = [adding(Bytecode.iadd, 1), undefined, adding(Bytecode.iadd, 2), undefined];
    expect(changes.map((templates) => sumWith({ imageCache, templates }))).toEqual([
      5150, 5050, 5250, 5050,
    ]);
  });

  it('is what the disassembly shows', async () => {
    const interpreter = new TemplateInterpreter(new Arena(), {
      templates: adding(Bytecode.iadd, 7),
    });
    const lines = (await interpreter.disassemble()).template(Bytecode.iadd, itos);
    expect(lines.map(({ text }) => text)).toContain('add eax, 7');
  });

  it.each([
    ['there is no template for iadd', (_, table) => table.delete(Bytecode.iadd)],
    [
      'undefined, which is not a Bytecode',
      (define) => define(Bytecode.getfield, itos, itos, () => {}),
    ],
    ['iadd needs two TosStates', (define) => define(Bytecode.iadd, itos, () => {})],
    [
      'iadd (replaced): masm.add is not',
      (define) => define(Bytecode.iadd, itos, itos, (masm) => masm.add()),
    ],
  ])('is refused with "%s"', (message, templates) => {
    expect(() => new TemplateInterpreter(new Arena(), { templates })).toThrow(message);
  });
});

describe('watching instructions', () => {
  it('shows each one before it runs, with its codelet, registers and flags', () => {
    const harness = harnessWith({ useSimulator: true });
    const seen = [];
    harness.interpreter.watchInstructions(({ text, codelet, registers, flags }) =>
      seen.push({ text, codelet: codelet.name, rax: registers.rax, isZero: flags.zero }),
    );
    expect(harness.call('Sums.upTo', 3)).toEqual({ value: 6 });
    expect(seen[0]).toMatchObject({ text: 'push rbx', codelet: 'resume stub' });
    const afterTests = seen.filter(
      ({ codelet }, index) =>
        /ifgt/.test(codelet) && /^(test eax, eax|cmp eax, 0)$/.test(seen[index - 1].text),
    );
    expect(afterTests.map(({ rax, isZero }) => [rax, isZero])).toEqual([
      [2n, false],
      [1n, false],
      [0n, true],
    ]);

    const count = seen.length;
    harness.interpreter.watchInstructions(undefined);
    harness.call('Sums.upTo', 3);
    expect(seen).toHaveLength(count);
  });

  it.skipIf(whyUnavailable())('is refused on the CPU', () => {
    expect(() => harnessWith().interpreter.watchInstructions(() => {})).toThrow('useSimulator');
  });
});

describe('the image cache', () => {
  it('is filled once, and then used', () => {
    const imageCache = new Map();
    harnessWith({ imageCache });
    const [entry] = imageCache.values();
    expect(harnessWith({ imageCache }).call('Sums.upTo', 100)).toEqual({ value: 5050 });
    expect([...imageCache.values()].map((each) => each === entry)).toEqual([true]);
  });

  it.each([
    ['a flipped bit', (entry) => entry.with(entry.length >> 1, entry[entry.length >> 1] ^ 4)],
    ['a lost tail', (entry) => entry.subarray(0, entry.length - 8)],
    ['an odd length', (entry) => entry.subarray(0, 1001)],
    ['no bytes', () => new Uint8Array()],
  ])('replaces an entry with %s', (_, damage) => {
    const imageCache = new Map();
    harnessWith({ imageCache });
    const [[key, entry]] = imageCache;
    imageCache.set(key, damage(entry));
    expect(harnessWith({ imageCache }).call('Sums.upTo', 100)).toEqual({ value: 5050 });
    expect(Buffer.compare(imageCache.get(key), entry)).toBe(0);
  });
});

describe('the disassembly', () => {
  const disassemble = (options) => new TemplateInterpreter(new Arena(), options).disassemble();
  const textOf = (lines) => lines.map(({ text }) => text).join('\n');

  it('has a template for every Bytecode in every TosState', async () => {
    const disassembly = await disassemble();
    for (const bytecode of membersOf(Bytecode)) {
      for (const state of membersOf(TosState)) {
        expect(textOf(disassembly.template(bytecode, state))).toMatch(/\bjmp /);
      }
    }
    const [cached, uncached] = [TosState.itos, TosState.vtos].map((state) =>
      disassembly.template(Bytecode.iadd, state),
    );
    expect(cached[0].comments).toContain('itos entry');
    expect(textOf(cached)).toContain('add eax, edx');
    expect(uncached.slice(-cached.length)).toEqual(cached);
    expect(String(disassembly)).not.toContain('(bad)');
  });

  it('keeps to the baseline when told to', async () => {
    const disassembly = await disassemble({ cpuFeatures: { bmi2: false, fma: false } });
    expect(String(disassembly)).not.toMatch(/: {2}(v\w+|shlx|shrx|sarx) /);
  });
});
