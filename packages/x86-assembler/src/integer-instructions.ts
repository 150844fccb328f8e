/* eslint-disable @typescript-eslint/no-unused-vars -- the table's inferred type names these */
import type { Address } from './address.js';
import type { Condition } from './condition.js';
/* eslint-enable @typescript-eslint/no-unused-vars */
import { Form } from './encoder.js';
import { general, memory, operand } from './operands.js';
import {
  arithmetic,
  binary,
  bitTest,
  byteSwap,
  conditionalMove,
  counted,
  doubleShift,
  exchange,
  fixed,
  lowestBit,
  move,
  multiply,
  shift,
  Size,
  sized,
  ternary,
  test,
  unary,
} from './shapes.js';

const load = (form: number) => binary(general, operand, form);
const update = (size: Size, opcode: number, extension: number) =>
  unary(operand, sized(size, Form.lockable | opcode), extension);
const accumulate = (size: Size, extension: number) => unary(operand, sized(size, 0xf6), extension);

/** A row for each integer instruction, with its opcode from the Intel SDM, volume 2. */
export const integerInstructions = {
  // Moves

  movb: move(Size.b),
  movw: move(Size.w),
  movl: move(Size.l),
  movq: move(Size.q),
  movzbl: load(Form.byteOperand | Form.escape0F | 0xb6),
  movzbq: load(Size.q | Form.byteOperand | Form.escape0F | 0xb6),
  movzwl: load(Form.escape0F | 0xb7),
  movzwq: load(Size.q | Form.escape0F | 0xb7),
  movsbl: load(Form.byteOperand | Form.escape0F | 0xbe),
  movsbq: load(Size.q | Form.byteOperand | Form.escape0F | 0xbe),
  movswl: load(Form.escape0F | 0xbf),
  movswq: load(Size.q | Form.escape0F | 0xbf),
  movslq: load(Size.q | 0x63),
  leal: binary(general, memory, 0x8d),
  leaq: binary(general, memory, Size.q | 0x8d),
  cmovl: conditionalMove(Size.l),
  cmovq: conditionalMove(Size.q),
  pushf: fixed(0x9c),
  popf: fixed(0x9d),
  /** `mov rsp, rbp`, and then `pop rbp`. */
  leave: fixed(0xc9),

  // Arithmetic and logic

  addb: arithmetic(Size.b, 0),
  addw: arithmetic(Size.w, 0),
  addl: arithmetic(Size.l, 0),
  addq: arithmetic(Size.q, 0),
  orb: arithmetic(Size.b, 1),
  orw: arithmetic(Size.w, 1),
  orl: arithmetic(Size.l, 1),
  orq: arithmetic(Size.q, 1),
  adcb: arithmetic(Size.b, 2),
  adcw: arithmetic(Size.w, 2),
  adcl: arithmetic(Size.l, 2),
  adcq: arithmetic(Size.q, 2),
  sbbb: arithmetic(Size.b, 3),
  sbbw: arithmetic(Size.w, 3),
  sbbl: arithmetic(Size.l, 3),
  sbbq: arithmetic(Size.q, 3),
  andb: arithmetic(Size.b, 4),
  andw: arithmetic(Size.w, 4),
  andl: arithmetic(Size.l, 4),
  andq: arithmetic(Size.q, 4),
  subb: arithmetic(Size.b, 5),
  subw: arithmetic(Size.w, 5),
  subl: arithmetic(Size.l, 5),
  subq: arithmetic(Size.q, 5),
  xorb: arithmetic(Size.b, 6),
  xorw: arithmetic(Size.w, 6),
  xorl: arithmetic(Size.l, 6),
  xorq: arithmetic(Size.q, 6),
  cmpb: arithmetic(Size.b, 7),
  cmpw: arithmetic(Size.w, 7),
  cmpl: arithmetic(Size.l, 7),
  cmpq: arithmetic(Size.q, 7),
  testb: test(Size.b),
  testw: test(Size.w),
  testl: test(Size.l),
  testq: test(Size.q),
  incb: update(Size.b, 0xfe, 0),
  incw: update(Size.w, 0xfe, 0),
  incl: update(Size.l, 0xfe, 0),
  incq: update(Size.q, 0xfe, 0),
  decb: update(Size.b, 0xfe, 1),
  decw: update(Size.w, 0xfe, 1),
  decl: update(Size.l, 0xfe, 1),
  decq: update(Size.q, 0xfe, 1),
  notb: update(Size.b, 0xf6, 2),
  notw: update(Size.w, 0xf6, 2),
  notl: update(Size.l, 0xf6, 2),
  notq: update(Size.q, 0xf6, 2),
  negb: update(Size.b, 0xf6, 3),
  negw: update(Size.w, 0xf6, 3),
  negl: update(Size.l, 0xf6, 3),
  negq: update(Size.q, 0xf6, 3),

  // Multiplying and dividing. With one operand, the other is rax, or rdx:rax (for a byte, ax).

  mulb: accumulate(Size.b, 4),
  mulw: accumulate(Size.w, 4),
  mull: accumulate(Size.l, 4),
  mulq: accumulate(Size.q, 4),
  imulb: accumulate(Size.b, 5),
  /** Widens as `mul` does; or `to *= from`; or `to = from * factor`. */
  imulw: multiply(Size.w),
  /** Widens as `mul` does; or `to *= from`; or `to = from * factor`. */
  imull: multiply(Size.l),
  /** Widens as `mul` does; or `to *= from`; or `to = from * factor`. */
  imulq: multiply(Size.q),
  divb: accumulate(Size.b, 6),
  divw: accumulate(Size.w, 6),
  divl: accumulate(Size.l, 6),
  divq: accumulate(Size.q, 6),
  idivb: accumulate(Size.b, 7),
  idivw: accumulate(Size.w, 7),
  idivl: accumulate(Size.l, 7),
  idivq: accumulate(Size.q, 7),
  /** `to:left = rdx * right`, leaving the flags alone. Needs BMI2. */
  mulxl: ternary(general, operand, Form.prefixF2 | Form.escape0F38 | 0xf6),
  /** `to:left = rdx * right`, leaving the flags alone. Needs BMI2. */
  mulxq: ternary(general, operand, Size.q | Form.prefixF2 | Form.escape0F38 | 0xf6),
  /** Sign-extends al into ax. */
  cbw: fixed(0x66, 0x98),
  /** Sign-extends ax into eax. */
  cwde: fixed(0x98),
  /** Sign-extends eax into rax. */
  cdqe: fixed(0x48, 0x98),
  /** Sign-extends ax into dx. */
  cwd: fixed(0x66, 0x99),
  /** Sign-extends eax into edx. */
  cdql: fixed(0x99),
  /** Sign-extends rax into rdx. */
  cdqq: fixed(0x48, 0x99),

  // Shifts. One with no count takes it from cl.

  rolb: shift(Size.b, 0),
  rolw: shift(Size.w, 0),
  roll: shift(Size.l, 0),
  rolq: shift(Size.q, 0),
  rorb: shift(Size.b, 1),
  rorw: shift(Size.w, 1),
  rorl: shift(Size.l, 1),
  rorq: shift(Size.q, 1),
  rclb: shift(Size.b, 2),
  rclw: shift(Size.w, 2),
  rcll: shift(Size.l, 2),
  rclq: shift(Size.q, 2),
  rcrb: shift(Size.b, 3),
  rcrw: shift(Size.w, 3),
  rcrl: shift(Size.l, 3),
  rcrq: shift(Size.q, 3),
  shlb: shift(Size.b, 4),
  shlw: shift(Size.w, 4),
  shll: shift(Size.l, 4),
  shlq: shift(Size.q, 4),
  shrb: shift(Size.b, 5),
  shrw: shift(Size.w, 5),
  shrl: shift(Size.l, 5),
  shrq: shift(Size.q, 5),
  sarb: shift(Size.b, 7),
  sarw: shift(Size.w, 7),
  sarl: shift(Size.l, 7),
  sarq: shift(Size.q, 7),
  shldl: doubleShift(Size.l, 0xa4),
  shldq: doubleShift(Size.q, 0xa4),
  shrdl: doubleShift(Size.l, 0xac),
  shrdq: doubleShift(Size.q, 0xac),
  /** Needs BMI2. */
  shlxl: counted(Form.prefix66 | Form.escape0F38 | 0xf7),
  /** Needs BMI2. */
  shlxq: counted(Size.q | Form.prefix66 | Form.escape0F38 | 0xf7),
  /** Needs BMI2. */
  shrxl: counted(Form.prefixF2 | Form.escape0F38 | 0xf7),
  /** Needs BMI2. */
  shrxq: counted(Size.q | Form.prefixF2 | Form.escape0F38 | 0xf7),
  /** Needs BMI2. */
  sarxl: counted(Form.prefixF3 | Form.escape0F38 | 0xf7),
  /** Needs BMI2. */
  sarxq: counted(Size.q | Form.prefixF3 | Form.escape0F38 | 0xf7),

  // Bits

  btl: bitTest(Size.l, 4),
  btq: bitTest(Size.q, 4),
  btsl: bitTest(Size.l, 5),
  btsq: bitTest(Size.q, 5),
  btrl: bitTest(Size.l, 6),
  btrq: bitTest(Size.q, 6),
  btcl: bitTest(Size.l, 7),
  btcq: bitTest(Size.q, 7),
  bsfl: load(Form.escape0F | 0xbc),
  bsfq: load(Size.q | Form.escape0F | 0xbc),
  bsrl: load(Form.escape0F | 0xbd),
  bsrq: load(Size.q | Form.escape0F | 0xbd),
  bswapl: byteSwap(Size.l),
  bswapq: byteSwap(Size.q),
  /** Needs POPCNT. */
  popcntl: load(Form.prefixF3 | Form.escape0F | 0xb8),
  /** Needs POPCNT. */
  popcntq: load(Size.q | Form.prefixF3 | Form.escape0F | 0xb8),
  /** Needs BMI1: without it, this runs as `bsf`. */
  tzcntl: load(Form.prefixF3 | Form.escape0F | 0xbc),
  /** Needs BMI1: without it, this runs as `bsf`. */
  tzcntq: load(Size.q | Form.prefixF3 | Form.escape0F | 0xbc),
  /** Needs LZCNT: without it, this runs as `bsr`. */
  lzcntl: load(Form.prefixF3 | Form.escape0F | 0xbd),
  /** Needs LZCNT: without it, this runs as `bsr`. */
  lzcntq: load(Size.q | Form.prefixF3 | Form.escape0F | 0xbd),
  /** `to = ~left & right`. Needs BMI1. */
  andnl: ternary(general, operand, Form.escape0F38 | 0xf2),
  /** `to = ~left & right`. Needs BMI1. */
  andnq: ternary(general, operand, Size.q | Form.escape0F38 | 0xf2),
  /** Needs BMI1. */
  blsrl: lowestBit(Size.l, 1),
  /** Needs BMI1. */
  blsrq: lowestBit(Size.q, 1),
  /** Needs BMI1. */
  blsmskl: lowestBit(Size.l, 2),
  /** Needs BMI1. */
  blsmskq: lowestBit(Size.q, 2),
  /** Needs BMI1. */
  blsil: lowestBit(Size.l, 3),
  /** Needs BMI1. */
  blsiq: lowestBit(Size.q, 3),
  /** Needs BMI2. */
  bzhil: counted(Form.escape0F38 | 0xf5),
  /** Needs BMI2. */
  bzhiq: counted(Size.q | Form.escape0F38 | 0xf5),
  /** Needs BMI2. */
  pdepl: ternary(general, operand, Form.prefixF2 | Form.escape0F38 | 0xf5),
  /** Needs BMI2. */
  pdepq: ternary(general, operand, Size.q | Form.prefixF2 | Form.escape0F38 | 0xf5),
  /** Needs BMI2. */
  pextl: ternary(general, operand, Form.prefixF3 | Form.escape0F38 | 0xf5),
  /** Needs BMI2. */
  pextq: ternary(general, operand, Size.q | Form.prefixF3 | Form.escape0F38 | 0xf5),

  // Atomics and memory

  xchgb: exchange(Size.b, 0x86),
  xchgw: exchange(Size.w, 0x86),
  xchgl: exchange(Size.l, 0x86),
  xchgq: exchange(Size.q, 0x86),
  xaddb: exchange(Size.b, Form.escape0F | 0xc0),
  xaddw: exchange(Size.w, Form.escape0F | 0xc0),
  xaddl: exchange(Size.l, Form.escape0F | 0xc0),
  xaddq: exchange(Size.q, Form.escape0F | 0xc0),
  cmpxchgb: exchange(Size.b, Form.escape0F | 0xb0),
  cmpxchgw: exchange(Size.w, Form.escape0F | 0xb0),
  cmpxchgl: exchange(Size.l, Form.escape0F | 0xb0),
  cmpxchgq: exchange(Size.q, Form.escape0F | 0xb0),
  cmpxchg8b: unary(memory, Form.lockable | Form.escape0F | 0xc7, 1),
  cmpxchg16b: unary(memory, Size.q | Form.lockable | Form.escape0F | 0xc7, 1),
  lfence: fixed(0x0f, 0xae, 0xe8),
  mfence: fixed(0x0f, 0xae, 0xf0),
  sfence: fixed(0x0f, 0xae, 0xf8),
  prefetcht0: unary(memory, Form.escape0F | 0x18, 1),
  clflush: unary(memory, Form.escape0F | 0xae, 7),

  // Strings of rcx items

  /** Copies rcx items from `[rsi]` to `[rdi]`. */
  repMovsb: fixed(0xf3, 0xa4),
  /** Copies rcx items from `[rsi]` to `[rdi]`. */
  repMovsw: fixed(0xf3, 0x66, 0xa5),
  /** Copies rcx items from `[rsi]` to `[rdi]`. */
  repMovsl: fixed(0xf3, 0xa5),
  /** Copies rcx items from `[rsi]` to `[rdi]`. */
  repMovsq: fixed(0xf3, 0x48, 0xa5),
  /** Fills rcx items at `[rdi]` from rax. */
  repStosb: fixed(0xf3, 0xaa),
  /** Fills rcx items at `[rdi]` from rax. */
  repStosw: fixed(0xf3, 0x66, 0xab),
  /** Fills rcx items at `[rdi]` from rax. */
  repStosl: fixed(0xf3, 0xab),
  /** Fills rcx items at `[rdi]` from rax. */
  repStosq: fixed(0xf3, 0x48, 0xab),
  /** Compares up to rcx bytes at `[rsi]` and `[rdi]`, until two differ. */
  repeCmpsb: fixed(0xf3, 0xa6),
  /** Seeks al in up to rcx bytes at `[rdi]`. */
  repneScasb: fixed(0xf2, 0xae),

  // Flags and the system

  clc: fixed(0xf8),
  stc: fixed(0xf9),
  cmc: fixed(0xf5),
  cld: fixed(0xfc),
  std: fixed(0xfd),
  lahf: fixed(0x9f),
  sahf: fixed(0x9e),
  syscall: fixed(0x0f, 0x05),
  int3: fixed(0xcc),
  ud2: fixed(0x0f, 0x0b),
  hlt: fixed(0xf4),
  pause: fixed(0xf3, 0x90),
  endbr64: fixed(0xf3, 0x0f, 0x1e, 0xfa),
  cpuid: fixed(0x0f, 0xa2),
  xgetbv: fixed(0x0f, 0x01, 0xd0),
  rdtsc: fixed(0x0f, 0x31),
  rdtscp: fixed(0x0f, 0x01, 0xf9),
};
