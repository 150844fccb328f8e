import fc from 'fast-check';
import { Decoder, DecoderOptions, Formatter, FormatterSyntax, MemorySizeOptions } from 'iced-x86';
import { describe, expect, test } from 'vitest';
import * as x86 from '../src/index.js';

const { Address, CodeBuffer, Condition, Label, MacroAssembler, rax, rcx, rsp, xmm0 } = x86;

const formatter = new Formatter(FormatterSyntax.Intel);
Object.assign(formatter, {
  numberBase: 10,
  signedImmediateOperands: true,
  memorySizeOptions: MemorySizeOptions.Always,
  alwaysShowScale: true,
  showBranchSize: false,
  branchLeadingZeros: false,
});

function disassemble(generate, capacity = 16) {
  const masm = new MacroAssembler(new CodeBuffer(capacity));
  generate(masm);
  const decoder = new Decoder(64, masm.code(), DecoderOptions.None);
  const lines = decoder.decodeAll().map((instruction) => {
    // The top of the x87 stack is implied.
    const line = formatter.format(instruction).replace(/(?<=^fld )st,|,st$/, '');
    instruction.free();
    return line;
  });
  decoder.free();
  return lines;
}

const all = (type) => Object.values(x86).filter((value) => value instanceof type);
const registers = all(x86.Register);
const legacyBytes = ['al', 'cl', 'dl', 'bl', 'spl', 'bpl', 'sil', 'dil'];
const sizeNames = { 8: 'byte', 16: 'word', 32: 'dword', 64: 'qword', 128: 'xmmword' };

function nameOf({ name, encoding }, bits) {
  if (bits === 64) return name;
  if (encoding >= 8) return name + { 8: 'b', 16: 'w', 32: 'd' }[bits];
  return { 8: legacyBytes[encoding], 16: name.slice(1), 32: `e${name.slice(1)}` }[bits];
}

// Each operand is generated as [what the assembler takes, what the decoder should print].
const register = (bits) => fc.constantFrom(...registers).map((it) => [it, nameOf(it, bits)]);
const vector = fc.constantFrom(...all(x86.XMMRegister)).map((it) => [it, it.name]);
const integer = fc.oneof(fc.integer(), fc.integer({ min: -130, max: 130 }), fc.constant(0));
const immediate = (bits) =>
  integer.map((it) => (it << (32 - bits)) >> (32 - bits)).map((it) => [it, `${it}`]);
const below = (limit) => fc.nat(limit - 1).map((it) => [it, `${it}`]);
const memory = (bits) =>
  fc
    .tuple(
      fc.option(fc.constantFrom(...registers)),
      integer,
      fc.option(fc.constantFrom(...registers.filter((it) => it !== rsp)), { freq: 2 }),
      fc.constantFrom(1, 2, 4, 8),
    )
    .filter(([base, , index]) => base || index)
    .map(([base, offset, index, scale]) => {
      const sum = [base?.name, index && `${index.name}*${scale}`].filter(Boolean).join('+');
      const tail = offset > 0 ? `+${offset}` : offset || '';
      const size = bits ? `${sizeNames[bits]} ptr ` : '';
      return [new Address(base, offset, index, scale), `${size}[${sum}${tail}]`];
    });
const operand = (bits) => fc.oneof(register(bits), memory(bits));
const floatOperand = (bits) => fc.oneof(vector, memory(bits));

const forms = [];
const form = (method, mnemonic, ...operands) => forms.push({ method, mnemonic, operands });

const words = (text) => text.split(' ');

for (const [suffix, bits] of Object.entries({ b: 8, w: 16, l: 32, q: 64 })) {
  const sized = (name, ...operands) => form(name + suffix, name, ...operands);
  const constant = immediate(Math.min(bits, 32));
  const shiftCount = fc.oneof(below(bits), fc.constant([undefined, 'cl']));
  for (const name of words('mov add or adc sbb and sub xor cmp')) {
    sized(name, register(bits), operand(bits));
    sized(name, memory(bits), register(bits));
    sized(name, operand(bits), constant);
  }
  for (const name of words('inc dec not neg mul imul div idiv')) sized(name, operand(bits));
  for (const name of words('rol ror rcl rcr shl shr sar')) sized(name, operand(bits), shiftCount);
  for (const name of words('xchg xadd cmpxchg')) sized(name, operand(bits), register(bits));
  sized('test', operand(bits), fc.oneof(register(bits), constant));
  if (bits === 8) continue;
  sized('imul', register(bits), operand(bits));
  sized('imul', register(bits), memory(bits), constant);
  if (bits === 16) continue;
  for (const name of words('shld shrd')) sized(name, operand(bits), register(bits), shiftCount);
  for (const name of words('bt bts btr btc')) {
    sized(name, operand(bits), fc.oneof(register(bits), below(bits)));
  }
  for (const name of words('shlx shrx sarx bzhi')) {
    sized(name, register(bits), operand(bits), register(bits));
  }
  for (const name of words('mulx andn pdep pext')) {
    sized(name, register(bits), register(bits), operand(bits));
  }
  for (const name of words('bsf bsr popcnt tzcnt lzcnt blsr blsmsk blsi')) {
    sized(name, register(bits), operand(bits));
  }
  form(`movzb${suffix}`, 'movzx', register(bits), operand(8));
  form(`movzw${suffix}`, 'movzx', register(bits), operand(16));
  sized('lea', register(bits), memory(0));
  sized('bswap', register(bits));
  sized('cvtsi2ss', vector, operand(bits));
  sized('cvtsi2sd', vector, operand(bits));
  sized('cvttss2si', register(bits), floatOperand(32));
  sized('cvttsd2si', register(bits), floatOperand(64));
  form(`movd${suffix}`, bits === 32 ? 'movd' : 'movq', vector, operand(bits));
  form(`movd${suffix}`, bits === 32 ? 'movd' : 'movq', operand(bits), vector);
  form(`movsb${suffix}`, 'movsx', register(bits), operand(8));
  form(`movsw${suffix}`, 'movsx', register(bits), operand(16));
}
for (const [suffix, bits] of [
  ['ss', 32],
  ['sd', 64],
]) {
  for (const name of ['mov', 'add', 'sub', 'mul', 'div', 'sqrt', 'ucomi']) {
    form(name + suffix, name + suffix, vector, floatOperand(bits));
  }
  form(`mov${suffix}`, `mov${suffix}`, memory(bits), vector);
  form(`vfmadd231${suffix}`, `vfmadd231${suffix}`, vector, vector, floatOperand(bits));
}
for (const name of ['movups', 'movaps', 'andps', 'orps', 'xorps']) {
  form(name, name, vector, floatOperand(128));
}
form('movups', 'movups', memory(128), vector);
form('movaps', 'movaps', memory(128), vector);
form('cvtss2sd', 'cvtss2sd', vector, floatOperand(32));
form('cvtsd2ss', 'cvtsd2ss', vector, floatOperand(64));
form('roundsd', 'roundsd', vector, floatOperand(64), below(16));
form('movslq', 'movsxd', register(64), operand(32));
form(
  'mov64',
  'mov',
  register(64),
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map((it) => [it, it]),
);
for (const name of ['push', 'pop']) form(name, name, operand(64));
form('push', 'push', immediate(32));
form(
  'ret',
  'ret',
  fc.integer({ min: 1, max: 0x7fff }).map((it) => [it, `${it}`]),
);
form('int', 'int', below(128));
form('cmpxchg8b', 'cmpxchg8b', memory(64));
form('cmpxchg16b', 'cmpxchg16b', memory(128));
for (const name of ['prefetcht0', 'clflush']) form(name, name, memory(8));
for (const name of ['jmp', 'call']) form(name, name, operand(64));
for (const name of ['ldmxcsr', 'stmxcsr']) form(name, name, memory(32));
for (const name of ['fld', 'fstp']) {
  form(`${name}Single`, name, memory(32));
  form(`${name}Double`, name, memory(64));
}

const asNamed = words(
  'ret int3 ud2 hlt pause cpuid xgetbv rdtsc rdtscp endbr64 syscall leave nop lfence mfence sfence ' +
    'cbw cwde cdqe cwd clc stc cmc cld std lahf sahf fprem fld1 fldl2e fldlg2 fldln2 fyl2x f2xm1 fsin fcos',
);
/** The instructions that take no operands, and a pattern of what the decoder prints. */
const plain = {
  ...Object.fromEntries(asNamed.map((name) => [name, name])),
  ...{ cdql: 'cdq', cdqq: 'cqo', pushf: 'pushfq', popf: 'popfq', fnstswAx: 'fnstsw ax' },
  ...{ fpop: 'fstp st.0.', faddp: 'faddp', fmulp: 'fmulp' },
  ...{ repeCmpsb: 'repe cmpsb .*', repneScasb: 'repne scasb .*' },
};
for (const [suffix, letter] of Object.entries({ b: 'b', w: 'w', l: 'd', q: 'q' })) {
  plain[`repMovs${suffix}`] = `rep movs${letter} .*`;
  plain[`repStos${suffix}`] = `rep stos${letter} .*`;
}

describe('iced-x86 reads back', () => {
  test.each(forms)('$method', ({ method, mnemonic, operands }) => {
    fc.assert(
      fc.property(fc.tuple(...operands), (chosen) => {
        const lines = disassemble((masm) => masm[method](...chosen.map(([value]) => value)));
        expect(lines).toEqual([`${mnemonic} ${chosen.map(([, text]) => text).join(',')}`]);
      }),
      { numRuns: 40 },
    );
  });

  test('instructions with no operands', () => {
    for (const [name, text] of Object.entries(plain)) {
      expect(disassemble((masm) => masm[name]()).join()).toMatch(RegExp(`^${text}$`));
    }
    expect(disassemble((masm) => masm.storeLoadFence())).toEqual(['lock add dword ptr [rsp-64],0']);
  });

  test.each([
    ['fstDouble', 'fst qword ptr'],
    ['fstpExtended', 'fstp tbyte ptr'],
    ['fsubDouble', 'fsub st,qword ptr'],
  ])('%s', (name, text) => {
    expect(disassemble((masm) => masm[name](new Address(rsp, -8)))).toEqual([`${text} [rsp-8]`]);
  });

  test('every condition', () => {
    const suffixes = 'o no b ae e ne be a s ns p np l ge le g'.split(' ');
    for (const condition of Object.values(Condition)) {
      const suffix = suffixes[condition];
      const lines = disassemble((masm) => {
        masm.jcc(condition, masm.here());
        masm.cmovl(condition, rax, rcx);
        masm.cmovq(condition, rax, rcx);
        masm.setb(condition, x86.rsi);
      });
      expect(lines).toEqual([
        `j${suffix} 0`,
        `cmov${suffix} eax,ecx`,
        `cmov${suffix} rax,rcx`,
        `set${suffix} sil`,
      ]);
    }
  });

  test('padding of any length, as no-operations', () => {
    for (let length = 1; length < 32; length++) {
      let size;
      const lines = disassemble((masm) => {
        masm.nop(length);
        masm.align(32);
        size = masm.offset;
      });
      expect(size).toBe(32);
      for (const line of lines) expect(line).toMatch(/^(nop|xchg ax,ax)/);
    }
  });

  test('padding that never runs, as breakpoints', () => {
    const lines = disassemble((masm) => {
      masm.ret();
      masm.alignUnreached(128);
    });
    expect(lines).toEqual(['ret', ...Array(127).fill('int3')]);
  });

  test('the shortest load of a constant', () => {
    const load = (value) => disassemble((masm) => masm.loadConstant(rax, value))[0];
    expect([7n, -7n, 1n << 40n].map(load)).toEqual([
      'mov eax,7',
      'mov rax,-7',
      `mov rax,${2 ** 40}`,
    ]);
  });
});

describe('labels', () => {
  const uses = [
    (masm, label) => masm.jmp(label),
    (masm, label) => masm.jcc(Condition.less, label),
    (masm, label) => masm.call(label),
    (masm, label) => masm.leaq(rax, Address.of(label)),
    (masm, label) => masm.movsd(xmm0, Address.of(label)),
    (masm, label) => masm.cmpl(Address.of(label), 1),
    (masm, label) => masm.movl(Address.of(label), 1),
  ];

  test('every use, before or after binding, reaches its label', () => {
    const some = fc.array(fc.constantFrom(...uses), { maxLength: 40, size: 'max' });
    fc.assert(
      fc.property(some, some, (before, after) => {
        const label = new Label();
        const lines = disassemble((masm) => {
          for (const use of before) use(masm, label);
          masm.bind(label);
          for (const use of after) use(masm, label);
        });
        expect(lines).toHaveLength(before.length + after.length);
        for (const line of lines) expect(line).toMatch(RegExp(`[ []${label.position}(]|$)`));
      }),
    );
  });

  test('short jumps reach 127 bytes and no further', () => {
    const jumpOver = (length) => (masm) => {
      const label = new Label();
      masm.jmpb(label);
      masm.jccb(Condition.zero, label);
      masm.nop(length);
      masm.bind(label);
    };
    expect(disassemble(jumpOver(125)).slice(0, 2)).toEqual(['jmp 129', 'je 129']);
    expect(() => disassemble(jumpOver(126))).toThrow('a short jump cannot span 128 bytes');
  });

  test('a rare path lies out of line and comes back', () => {
    const lines = disassemble((masm) => {
      masm.rarely(Condition.negative, () => masm.negl(rax));
      masm.ret();
      masm.emitSlowPaths();
    });
    expect(lines).toEqual(['js 7', 'ret', 'neg eax', 'jmp 6']);
  });

  test('comments stay with their instruction', () => {
    const masm = new MacroAssembler();
    masm.nop(3);
    masm.comment('first');
    masm.comment('second');
    expect([...masm.buffer.comments]).toEqual([[3, ['first', 'second']]]);
  });
});

test.each([
  [(masm) => masm.jmp(new Label()), 'never bound'],
  [(masm) => masm.bind(masm.here()), 'already bound'],
  [(masm) => masm.movl(new Address(rax), new Address(rcx)), 'only one memory operand'],
  [(masm) => masm.movl(rax, new Address(rax, 0, rsp)), 'rsp cannot be an index'],
  [(masm) => masm.movl(rax, new Address(rax, 2 ** 31)), 'displacement'],
  [(masm) => masm.addq(rax, 2 ** 31), 'not a signed 32-bit integer'],
  [(masm) => masm.movl(rax, 0.5), 'does not fit'],
  [(masm) => masm.movb(new Address(rax), 256), 'does not fit in 8 bits'],
  [(masm) => masm.movdl(rax, rcx), 'one SSE register'],
])('mistake %# is refused', (generate, message) => {
  expect(() => disassemble(generate)).toThrow(message);
});

describe('a wrong operand', () => {
  const { less } = Condition;
  const label = () => new Label();
  const place = new Address(rax);
  const sample = (operands) =>
    fc.sample(fc.tuple(...operands), 12).map((it) => it.map(([value]) => value));
  /** Right uses of each instruction, which show what each position may hold. */
  const uses = new Map(Object.keys(plain).map((name) => [name, [[]]]));
  const add = (name, ...more) => uses.set(name, [...(uses.get(name) ?? []), ...more]);
  for (const { method, operands } of forms) add(method, ...sample(operands));
  for (const name of words('fstDouble fstpExtended fsubDouble')) add(name, [place]);
  for (const name of words('jmp jmpb call')) add(name, [label]);
  for (const name of words('jcc jccb')) add(name, [less, label]);
  for (const name of words('cmovl cmovq')) add(name, [less, rax, rax], [less, rax, place]);
  add('setb', [less, rax], [less, place]);
  add('nop', [1]);
  add('lock', []);

  const kindOf = (value) => value?.constructor;
  const values = [
    rax,
    xmm0,
    place,
    label,
    1,
    1n,
    undefined,
    null,
    'rax',
    '1',
    {},
    { encoding: 0 },
    true,
  ];
  const badNumbers = [0.5, NaN, Infinity, 2 ** 32, -(2 ** 31) - 1, 2n ** 64n, -(2n ** 63n) - 1n];

  test('is tried on every instruction', () => {
    const { prototype } = x86.Assembler;
    const methods = [prototype, Object.getPrototypeOf(prototype)].flatMap(
      Object.getOwnPropertyNames,
    );
    const others = words('constructor offset code bind comment nearJump isCloseBehind');
    expect(methods.filter((name) => !uses.has(name) && !others.includes(name))).toEqual([]);
  });

  test('throws, and nothing is emitted', () => {
    const masm = new MacroAssembler();
    const accepted = [];
    const signature = (operands) =>
      operands
        .map((it) => kindOf(it)?.name ?? it)
        .join()
        .replace(/,+$/, '');
    for (const [name, rights] of uses) {
      const byKinds = new Map(rights.map((right) => [signature(right), right]));
      for (const right of byKinds.values()) {
        for (let index = 0; index <= right.length; index++) {
          for (const value of [...values, ...badNumbers]) {
            const wrong = right.toSpliced(index, 1, value);
            // What may be right elsewhere in the instruction's forms is left to the test above.
            const fits = (it, at) => rights.some((other) => kindOf(other[at]) === kindOf(it));
            if (value !== null && !badNumbers.includes(value) && wrong.every(fits)) continue;
            const { offset } = masm;
            try {
              masm[name](...wrong.map((it) => (it === label ? label() : it)));
              accepted.push(`${name}(${signature(wrong)})`);
            } catch ({ message }) {
              if (masm.offset !== offset || /Cannot /.test(message))
                accepted.push(`${name}: ${message}`);
            }
          }
        }
      }
    }
    expect(accepted).toEqual([]);
  });

  test.each([
    [(masm) => masm.addl(xmm0, rax), 'expected a general-purpose register or an Address, not xmm0'],
    [(masm) => masm.addsd(rax, rcx), 'expected an SSE register, not rax'],
    [(masm) => masm.idivl(rax, rcx), 'expected no more operands, not rcx'],
    [(masm) => masm.imull(rax, undefined), 'not undefined'],
    [(masm) => masm.leaq(rax, rcx), 'expected an Address, not rcx'],
    [(masm) => masm.movdq(xmm0, xmm0), 'not xmm0'],
    [(masm) => masm.shll(rax, 32), 'bit count 32 is not a whole number from 0 to 31'],
    [(masm) => masm.btq(rax, -1), 'from 0 to 63'],
    [(masm) => masm.jcc(16, label()), 'condition 16'],
    [(masm) => masm.jmp(new MacroAssembler().here()), 'belongs to another CodeBuffer'],
    [(masm) => masm.bind('done'), "expected a Label, not the string 'done'"],
    [(masm) => (masm.lock(), masm.addl(rax, place)), 'lock must come before'],
    [(masm) => (masm.lock(), masm.cmpl(place, 1)), 'lock must come before'],
    [(masm) => (masm.lock(), masm.incl(rax)), 'lock must come before'],
    [(masm) => masm.align(24), 'no power of two'],
    [(masm) => masm.loadConstant(rax, 1), 'expected a bigint'],
    [(masm) => masm.loadConstant(rax, 2n ** 64n), 'does not fit in 64 bits'],
    [(masm) => masm.buffer.emitInt8(256), 'does not fit in 8 bits'],
    [() => new Address(xmm0), 'as the base, not xmm0'],
    [() => new Address(undefined), 'as the base, not undefined'],
    [() => new Address(rax, rcx), 'as the displacement, not rcx'],
    [() => new Address(rax, 0, xmm0), 'as the index'],
    [() => new Address(rax, 0, rcx, 3), '1, 2, 4 or 8 as the scale, not 3'],
    [() => Address.of(rax), 'expected a Label'],
  ])('is named in its error: %#', (generate, message) => {
    expect(() => disassemble(generate)).toThrow(message);
  });
});
