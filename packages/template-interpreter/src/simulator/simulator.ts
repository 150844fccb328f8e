import { Register, type XMMRegister } from '@zerospot/x86-assembler';
import { Cpu, OUTSIDE } from './cpu.js';
import { decode } from './decoder.js';
import { type Instruction, Operand, Word } from './instruction.js';
import { Fault, Region } from './memory.js';
import { push } from './moves.js';
import { runDecoded } from './shortcuts.js';

/** The upper halves of the regions' addresses. No scaled 32-bit index reaches from one to another. */
const enum High {
  data = 0x7d00,
  code = 0x7e00,
  stack = 0x7f00,
}

const STACK_BYTES = 64 << 10;
/** What the caller has on the stack. */
const CALLER_BYTES = 256;
/** Where `call` is returned to. Nothing lies there. */
const RETURN_HIGH = 0x7fff;
const RETURN_ADDRESS = BigInt(RETURN_HIGH) << 32n;

const [RSP, RDI] = [Word.rsp, Word.rdi].map((word) => Operand.register(word, 8));

/** Code cannot be written, so all who run an image share what has been decoded of it. */
const decodings = new WeakMap<Uint8Array, (Instruction | undefined)[]>();

/**
 * Runs x86-64 machine code on any processor. Each instruction is decoded once, when it first runs.
 * The address space has three regions: one that begins with the code, the data, and a stack.
 */
export class Simulator {
  readonly cpu: Cpu;
  /** Called before each instruction. It may change `cpu.offset`. */
  watcher: (() => void) | undefined = undefined;
  private readonly decoded: (Instruction | undefined)[];

  /**
   * @param image Is copied to the start of a region of `size` bytes, and can be run from `codeStart` on.
   * @param data Is used in place.
   */
  constructor(
    private readonly image: Uint8Array,
    codeStart: number,
    size: number,
    data: ArrayBufferLike,
  ) {
    const code = new Region(High.code, new ArrayBuffer(size));
    new Uint8Array(code.buffer).set(image);
    code.codeStart = codeStart;
    code.codeEnd = image.length;
    const stack = new Region(High.stack, new ArrayBuffer(STACK_BYTES));
    this.cpu = new Cpu(code, new Region(High.data, data), stack);
    this.decoded = decodings.get(image) ?? new Array<undefined>(image.length);
    decodings.set(image, this.decoded);
  }

  /**
   * Calls the `int f(int)` at an offset, as the System V ABI has it.
   *
   * @throws Fault where a processor would raise a signal.
   */
  call(offset: number, argument: number): number {
    const { cpu } = this;
    cpu.flags = 0;
    cpu.isLocked = false;
    cpu.store(RDI, argument, 0);
    cpu.store(RSP, STACK_BYTES - CALLER_BYTES, High.stack);
    push(cpu, 0, RETURN_HIGH);
    cpu.pc = offset;
    this.run();
    if (cpu.outsideTarget !== RETURN_ADDRESS) throw new Fault('SIGSEGV', cpu.outsideTarget);
    return cpu.words[Word.rax];
  }

  /** The bits of a general register, or the low 64 of an SSE register. */
  valueOf(register: Register | XMMRegister): bigint {
    const { encoding } = register;
    const word = register instanceof Register ? 2 * encoding : Word.xmm0 + 4 * encoding;
    return this.cpu.read(Operand.register(word, 8));
  }

  private run(): void {
    const { cpu, decoded } = this;
    while (cpu.pc !== OUTSIDE) {
      cpu.offset = cpu.pc;
      if (this.watcher !== undefined) this.watcher();
      const { offset } = cpu;
      const instruction = (decoded[offset] ??= decode(this.image, cpu.code.address, offset));
      cpu.pc = instruction.end;
      instruction.execute(cpu, instruction);
      if (this.watcher === undefined && !cpu.isParallel) runDecoded(cpu, decoded);
    }
  }
}
