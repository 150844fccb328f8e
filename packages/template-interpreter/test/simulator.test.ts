// Each instruction that the assembler has is run on the simulator and on the CPU, from the same state.
import * as x86 from '@zerospot/x86-assembler';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { iced, instructionAt, textAt } from '../src/iced.js';
import { whyUnavailable } from '../src/index.js';
import { CodePages, readMemory } from '../src/native-code.js';
import { Simulator } from '../src/simulator/simulator.js';

const { Address, Label, MacroAssembler, rax, rbp, rbx, rcx, rdi, rdx, rsi, rsp, r8, r12, r15 } =
  x86;
const { xmm0, xmm1, xmm9 } = x86;

/** rbp points into the state's memory, and r12 is a small index. */
const GENERAL = [rax, rcx, rdx, rbx, rsi, rdi, r8, r15];
const VECTORS = [xmm0, xmm1, xmm9];

/** The state is words of 64 bits, in a page after the code. */
const NAMES = [
  ...GENERAL.map(({ name }) => name),
  ...VECTORS.flatMap(({ name }) => [name, `${name} high`]),
  'flags',
  'r12',
  ...Array.from({ length: 16 }, (_, index) => `memory ${index}`),
];
const [FLAGS, INDEX, MEMORY] = ['flags', 'r12', 'memory 0'].map((name) => NAMES.indexOf(name));
const MIDDLE = MEMORY + 8;
const STATE = 1 << 16;
const STATUS_FLAGS = 0x8d5n;
const DIRECTION = 0x400n;

const labelAt = (position) => Object.assign(new Label(), { position });
const word = (index) => Address.of(labelAt(STATE + 8 * index));

/** Runs pieces of code between a load and a save of the state, on both machines. */
class Bench {
  constructor(pieces) {
    const masm = new MacroAssembler();
    const saved = [rbx, rbp, rsi, rdi, r12, r15];
    const eachRegister = (move) => {
      GENERAL.forEach((register, index) => move('movq', register, word(index)));
      VECTORS.forEach((vector, index) => move('movups', vector, word(GENERAL.length + 2 * index)));
    };
    const load = masm.here();
    eachRegister((name, register, place) => masm[name](register, place));
    masm.leaq(rbp, word(MIDDLE));
    masm.movq(r12, word(INDEX));
    masm.push(word(FLAGS));
    masm.popf();
    masm.ret();
    const save = masm.here();
    masm.pushf();
    masm.pop(word(FLAGS));
    masm.cld();
    eachRegister((name, register, place) => masm[name](place, register));
    saved.toReversed().forEach((register) => masm.pop(register));
    masm.ret();
    this.entries = pieces.map((generate) => {
      const entry = masm.offset;
      saved.forEach((register) => masm.push(register));
      masm.call(load);
      const start = masm.offset;
      generate(masm);
      masm.jmp(save);
      return { entry, start };
    });

    this.image = masm.code();
    const size = STATE + 4096;
    this.simulator = new Simulator(this.image, 0, size, new ArrayBuffer(8));
    this.pages = new CodePages(size);
    this.pages.write(0, this.image);
    this.pages.seal(0, STATE);
    this.functions = this.entries.map(({ entry }) => this.pages.functionAt(entry));
  }

  simulate(piece, state) {
    const words = new BigUint64Array(this.simulator.cpu.code.buffer, STATE, NAMES.length);
    words.set(state);
    this.simulator.call(this.entries[piece].entry, 0);
    return words.slice();
  }

  run(piece, state) {
    const words = BigUint64Array.from(state);
    this.pages.write(STATE, words);
    this.functions[piece](0);
    readMemory(this.pages.address + STATE, words);
    return words;
  }

  /** The flags that the manual leaves undefined after a piece's first instruction. */
  undefinedFlags(piece) {
    const { OF, SF, ZF, AF, CF, PF } = iced().RflagsBits;
    const instruction = instructionAt(this.image, this.entries[piece].start);
    const { rflagsUndefined } = instruction;
    instruction.free();
    const bits = [CF, 0, PF, 0, AF, 0, ZF, SF, 0, 0, 0, OF];
    return BigInt(
      bits.reduce((all, bit, place) => all | (rflagsUndefined & bit ? 1 << place : 0), 0),
    );
  }
}

const bitsOfDouble = (value) => new BigUint64Array(Float64Array.of(value).buffer)[0];
const bitsOfFloat = (value) => BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);
const doubleOf = (bits) => new Float64Array(BigUint64Array.of(bits).buffer)[0];

const edges = [0, 1, 7, 8, 15, 16, 24, 31, 32, 53, 63].flatMap((place) =>
  [-1n, 0n, 1n].flatMap((near) => [near + (1n << BigInt(place)), near - (1n << BigInt(place))]),
);
const specials = [0, -0, 1, -1, 0.5, 1.5, 2.5, -0.5, 2 ** 31, -(2 ** 31), 2 ** 63, 5e-324, 1e-45];
const floats = fc.oneof(
  fc.constantFrom(...specials, NaN, Infinity, -Infinity),
  fc.integer({ min: -4000, max: 4000 }).map((count) => count / 12),
);
const values = fc
  .oneof(
    fc.noBias(fc.bigInt(0n, 2n ** 64n - 1n)),
    fc.constantFrom(...edges),
    fc.constantFrom(
      0n,
      -1n,
      0x7ff0_0000_7f80_0001n,
      0xfff8_1234_ffc0_4321n,
      2n ** 60n + 2n ** 36n + 1n,
    ),
    fc.bigInt(-70n, 70n),
    floats.map(bitsOfDouble),
    floats.map(bitsOfFloat),
  )
  .map((value) => BigInt.asUintN(64, value));

// Drawing each word of each state through fast-check would take longer than all the runs.
const pool = fc.sample(values, 4000);
let [seed] = fc.sample(fc.noBias(fc.integer({ min: 1, max: 0x7fff_fffe })), 1);
const below = (limit) => (seed = (seed * 48_271) % 0x7fff_ffff) % limit;
const pick = (choices) => choices[below(choices.length)];

function randomState() {
  // Few values, so that operands are often equal.
  const few = Array.from({ length: pick([2, 4, 40]) }, () => pick(pool));
  const state = BigUint64Array.from(NAMES, () => pick(few));
  state[FLAGS] = BigInt(below(4096)) & (STATUS_FLAGS | DIRECTION);
  state[INDEX] = BigInt(2 * (below(3) - 1));
  return state;
}

const show = (state, wanted = () => true) =>
  Object.fromEntries(
    NAMES.flatMap((name, index) => (wanted(index) ? [[name, state[index].toString(16)]] : [])),
  );

/** Holds each piece against the CPU, and gives the number of runs that did not fault. */
function check(pieces, { runs = 24, prepare, normalize } = {}) {
  const bench = new Bench(pieces);
  let checked = 0;
  pieces.forEach((_, piece) => {
    const definedFlags = (STATUS_FLAGS | DIRECTION) & ~bench.undefinedFlags(piece);
    for (let run = 0; run < runs; run++) {
      const before = randomState();
      prepare?.(before);
      // A simulator that is watched takes no shortcuts.
      bench.simulator.watcher = run % 3 === 0 ? () => {} : undefined;
      let simulated;
      try {
        simulated = bench.simulate(piece, before);
      } catch (fault) {
        // machine-fault.test.ts holds faults against the CPU.
        if (fault.signal === 'SIGFPE') continue;
        throw new Error(
          `${textAt(bench.image, bench.simulator.cpu.offset)}: ${fault.signal ?? fault}`,
          { cause: fault },
        );
      }
      const real = bench.run(piece, before);
      for (const state of [simulated, real]) state[FLAGS] &= definedFlags;
      normalize?.(simulated, real);
      checked++;
      const differs = (index) => simulated[index] !== real[index];
      if (!NAMES.some((_, index) => differs(index))) continue;
      const text = textAt(bench.image, bench.entries[piece].start);
      expect(show(simulated, differs), `${text} from ${JSON.stringify(show(before))}`).toEqual(
        show(real, differs),
      );
    }
  });
  bench.pages.unmap();
  return checked;
}

const IMMEDIATES = [
  0,
  1,
  2,
  3,
  7,
  9,
  15,
  31,
  33,
  63,
  -1,
  -128,
  127,
  0x7fff,
  -(2 ** 31),
  0x1234_5678,
];
const OPERANDS = {
  register: () => pick(GENERAL),
  vector: () => pick(VECTORS),
  memory: () => pick([new Address(rbp), new Address(rbp, -16), new Address(rbp, 16, r12, 8)]),
  number: () => pick([pick(IMMEDIATES), below(16)]),
};
const KINDS = Object.keys(OPERANDS);
const SHAPES = [0, 1, 2, 3].flatMap((count) =>
  Array.from({ length: KINDS.length ** count }, (_, shape) =>
    Array.from({ length: count }, (_, place) => KINDS[(shape >> (2 * place)) & 3]),
  ),
);

/** Several pieces for each shape of operands that the assembler accepts for an instruction. */
function formsOf(name) {
  const scratch = new MacroAssembler();
  const accepts = (operands) => {
    try {
      scratch[name](...operands);
      return true;
    } catch {
      return false;
    }
  };
  const plain = { register: rax, vector: xmm0, memory: new Address(rbp), number: 1 };
  return SHAPES.filter((shape) => accepts(shape.map((kind) => plain[kind])))
    .flatMap((shape) =>
      Array.from({ length: shape.includes('number') ? 12 : 4 }, () =>
        shape.map((kind) => OPERANDS[kind]()),
      ),
    )
    .filter(accepts)
    .map((operands) => (masm) => masm[name](...operands));
}

const methodsOf = (prototype) =>
  Object.getOwnPropertyNames(prototype).filter(
    (name) => typeof Object.getOwnPropertyDescriptor(prototype, name).value === 'function',
  );
const ROWS = methodsOf(Object.getPrototypeOf(x86.Assembler.prototype)).slice(1);

/** The system's own, which the simulator refuses, and those that only fault. */
const REFUSED = /^(syscall|cpuid|xgetbv|rdtscp?|int3|ud2|hlt)$/;
/** These take addresses, or need others around them, and have tests of their own below. */
const APART = /^(f|rep|lea|bt|pushf|popf|..mxcsr)/;

describe.skipIf(whyUnavailable())('the simulator does what the CPU does', () => {
  it.each([...ROWS.filter((name) => !REFUSED.test(name) && !APART.test(name)), 'setb', 'nop'])(
    'for %s',
    (name) => {
      // A division faults unless the upper half of its dividend is small.
      const prepare = (state) => {
        if (/div[bwlq]/.test(name) && below(4) > 0) state[GENERAL.indexOf(rdx)] = pick([0n, -1n]);
      };
      const forms = formsOf(name).slice(0, name === 'nop' ? 8 : undefined);
      expect(check(forms, { prepare })).toBeGreaterThan(8);
    },
  );

  it('for lea, with any base and index', () => {
    const forms = Array.from({ length: 60 }, () => {
      const [base, index] = [pick([...GENERAL, null]), pick(GENERAL)];
      const address = new Address(base, pick(IMMEDIATES), index, pick([1, 2, 4, 8]));
      return (masm) => masm[pick(['leal', 'leaq'])](pick(GENERAL), address);
    });
    expect(check(forms)).toBeGreaterThan(0);
  });

  it.each(ROWS.filter((name) => name.startsWith('bt')))(
    'for %s, within and beyond its operand',
    (name) => {
      const prepare = (state) => (state[GENERAL.indexOf(rcx)] = BigInt(below(600) - 300));
      const forms = [
        [rax, rdx],
        [rax, rcx],
        [rbx, 5],
        [word(MIDDLE), 31],
        [new Address(rbp), rcx],
      ];
      const pieces = forms.map((operands) => (masm) => masm[name](...operands));
      expect(check(pieces, { prepare, runs: 60 })).toBeGreaterThan(0);
    },
  );

  it.each(ROWS.filter((name) => name.startsWith('rep')))('for %s, up and down', (name) => {
    const piece = (masm) => {
      masm.leaq(rsi, new Address(rbp, -8));
      masm.leaq(rdi, new Address(rbp, 0, r12, 4));
      masm[name]();
      masm.pushf();
      for (const pointer of [rsi, rdi]) masm.subq(pointer, rbp);
      masm.popf();
    };
    const prepare = (state) => (state[GENERAL.indexOf(rcx)] = BigInt(below(6)));
    expect(check([piece], { prepare, runs: 100 })).toBeGreaterThan(0);
  });

  it('for each conditional jump', () => {
    const forms = Array.from({ length: 32 }, (_, index) => (masm) => {
      const over = new Label();
      masm[index < 16 ? 'jcc' : 'jccb'](index & 15, over);
      masm.mov64(rax, 0x0123_4567_89ab_cdefn);
      masm.bind(over);
    });
    expect(check(forms)).toBeGreaterThan(0);
  });

  it('for the stack, calls and locked instructions', () => {
    const calling = (call) => (masm) => {
      const [callee, done] = [new Label(), new Label()];
      masm.push(rdx);
      call(masm, callee);
      masm.jmp(done);
      masm.bind(callee);
      masm.movq(rax, new Address(rsp, 8));
      masm.ret(8);
      masm.bind(done);
    };
    const forms = [
      (masm) => (masm.push(-5), masm.push(word(MEMORY)), masm.pop(word(MIDDLE)), masm.pop(rcx)),
      (masm) => (
        masm.push(rsi),
        masm.movq(rbp, rsp),
        masm.push(rax),
        masm.leave(),
        masm.movq(rax, rbp)
      ),
      calling((masm, callee) => masm.call(callee)),
      calling((masm, callee) => (masm.leaq(rax, Address.of(callee)), masm.call(rax))),
      (masm) => (masm.lock(), masm.xaddq(word(MIDDLE), rcx)),
      (masm) => (masm.lock(), masm.cmpxchgl(word(MIDDLE), rcx)),
    ];
    expect(check(forms)).toBeGreaterThan(0);
  });

  describe('for x87', () => {
    const [X, Y, RESULT] = [MEMORY, MEMORY + 1, MIDDLE];
    /** Pushes y and then x, runs an instruction, and stores the top. */
    const piece = (name, left) => (masm) => {
      masm.fldDouble(word(Y));
      masm.fldDouble(word(X));
      const again = masm.here();
      masm[name](...(name === 'fsubDouble' ? [word(Y)] : name === 'fldSingle' ? [word(X)] : []));
      if (name === 'fprem') {
        masm.fnstswAx();
        masm.testl(rax, 1 << 10);
        masm.jcc(x86.Condition.notZero, again);
        masm.xorl(rax, rax);
      }
      masm.fstDouble(word(RESULT + 2));
      masm.fstpExtended(word(RESULT));
      masm.fldDouble(word(RESULT + 2));
      masm.fstpSingle(word(RESULT + 3));
      masm.fld1();
      masm.fstpDouble(word(RESULT + 4));
      for (let count = 1; count < left; count++) masm.fpop();
    };
    const allNansAlike = (...states) => {
      for (const state of states) {
        if (Number.isNaN(doubleOf(state[RESULT + 2]))) state.fill(0n, RESULT, RESULT + 4);
      }
    };

    it.each([
      ['faddp', 1],
      ['fmulp', 1],
      ['fsubDouble', 2],
      ['fprem', 2],
      ['fldSingle', 3],
      ['fld1', 3],
      ['fldl2e', 3],
      ['fldlg2', 3],
      ['fldln2', 3],
    ])('%s, to the last of 64 bits', (name, left) => {
      expect(check([piece(name, left)], { runs: 300, normalize: allNansAlike })).toBe(300);
    });

    it.each([
      ['fsin', 2, 8],
      ['fcos', 2, 8],
      ['f2xm1', 2, 1],
      ['fyl2x', 1, 3],
    ])('%s, within the unit by which processors differ', (name, left, limit) => {
      const prepare = (state) => {
        const size = pick([1, 1, 1, 2 ** -below(70), 0]);
        state[X] = bitsOfDouble((below(2 ** 30) / 2 ** 29 - 1) * limit * size);
        state[Y] = bitsOfDouble(below(1000) / 7 - 50);
      };
      const normalize = (simulated, real) => {
        allNansAlike(simulated, real);
        const [a, b] = [simulated, real].map(
          (state) => (state[RESULT + 1] << 63n) + BigInt.asUintN(63, state[RESULT]),
        );
        if (a - b === 1n || b - a === 1n) simulated.set(real.subarray(RESULT, RESULT + 4), RESULT);
      };
      expect(check([piece(name, left)], { runs: 300, prepare, normalize })).toBe(300);
    });
  });
});

describe('the simulator', () => {
  const simulatorOf = (generate, data = new ArrayBuffer(8)) => {
    const masm = new MacroAssembler();
    generate(masm);
    masm.ret();
    return new Simulator(masm.code(), 0, 4096, data);
  };
  const faultOf = (generate) => {
    try {
      return simulatorOf(generate).call(0, 0);
    } catch (fault) {
      return fault.signal;
    }
  };

  it.each(['syscall', 'cpuid', 'xgetbv', 'rdtsc', 'rdtscp'])('refuses %s', (name) => {
    expect(faultOf((masm) => masm[name]())).toBe('SIGILL');
  });

  it('refuses a mode of rounding that it does not have', () => {
    const loading = (mxcsr) => (masm) => (
      masm.push(mxcsr),
      masm.ldmxcsr(new Address(rsp)),
      masm.pop(rax)
    );
    expect([0x1f80, 0x7f80].map((mxcsr) => faultOf(loading(mxcsr)))).toEqual([0x1f80, 'SIGILL']);
  });

  it('runs a locked instruction again if another thread stores in the middle of it', () => {
    const shared = new Int32Array(new SharedArrayBuffer(8));
    const simulator = simulatorOf((masm) => {
      masm.mov64(rcx, 0x7d00n << 32n);
      masm.movl(rax, 5);
      masm.lock();
      masm.xaddl(new Address(rcx), rax);
    }, shared.buffer);
    const { cpu } = simulator;
    const store = cpu.data.storeAtomically.bind(cpu.data);
    cpu.isParallel = true;
    cpu.data.storeAtomically = (...parameters) => {
      if (shared[0] === 0) shared[0] = 100;
      return store(...parameters);
    };
    expect([simulator.call(0, 0), shared[0]]).toEqual([100, 105]);
  });
});
