import {
  Assembler,
  CodeBuffer,
  Condition,
  Label,
  r8,
  r9,
  rax,
  rbx,
  rcx,
} from '@zerospot/x86-assembler';
import { CodePages } from './native-code.js';

/** The instructions beyond x86-64's baseline that the generator can use. */
export interface CpuFeatures {
  /** Shifts by a count in any register. */
  readonly bmi2: boolean;
  /** Fused multiply-add. */
  readonly fma: boolean;
}

// Intel SDM volume 2, CPUID: leaf 1's ecx, and leaf 7's ebx.
const FMA = 1 << 12;
const OSXSAVE = 1 << 27;
const BMI2 = 1 << 8;
/** XCR0: the system saves the SSE and AVX registers, without which VEX forms of them fault. */
const VECTOR_STATE = 0b110;

/** `int probe()`, which returns the bits FMA and BMI2. */
function generateProbe(): Uint8Array {
  const masm = new Assembler(new CodeBuffer(256));
  const [found, highestLeaf] = [r8, r9];
  const [noFma, done] = [new Label(), new Label()];
  const cpuid = (leaf: number): void => {
    masm.movl(rax, leaf);
    masm.xorl(rcx, rcx);
    masm.cpuid();
  };
  const skipUnlessAll = (register: typeof rax, bits: number): void => {
    masm.andl(register, bits);
    masm.cmpl(register, bits);
    masm.jccb(Condition.notEqual, noFma);
  };

  masm.push(rbx);
  masm.xorl(found, found);
  cpuid(0);
  masm.movl(highestLeaf, rax);
  cpuid(1);
  skipUnlessAll(rcx, FMA | OSXSAVE);
  masm.xorl(rcx, rcx);
  masm.xgetbv();
  skipUnlessAll(rax, VECTOR_STATE);
  masm.orl(found, FMA);
  masm.bind(noFma);
  masm.cmpl(highestLeaf, 7);
  masm.jccb(Condition.below, done);
  cpuid(7);
  masm.andl(rbx, BMI2);
  masm.orl(found, rbx);
  masm.bind(done);
  masm.movl(rax, found);
  masm.pop(rbx);
  masm.ret();
  return masm.code();
}

let detected: CpuFeatures | undefined;

/** Asks the CPU. Throws if this process cannot run generated code. */
export function detectCpuFeatures(): CpuFeatures {
  if (detected) return detected;
  const code = generateProbe();
  const pages = new CodePages(code.length);
  pages.write(0, code);
  pages.seal(0, code.length);
  const bits = pages.functionAt(0)(0);
  pages.unmap();
  return (detected = { bmi2: (bits & BMI2) !== 0, fma: (bits & FMA) !== 0 });
}

/**
 * Why this process cannot run the generated code on its CPU, or undefined if it can. Where it
 * cannot, a TemplateInterpreter uses the simulator.
 */
export function whyUnavailable(): string | undefined {
  const { platform = 'a browser', arch = 'any processor' } = globalThis.process ?? {};
  if ((platform !== 'linux' && platform !== 'win32') || arch !== 'x64') {
    return `its code is for Linux or Windows on x86-64, and this is ${platform} on ${arch}`;
  }
  try {
    detectCpuFeatures();
    return undefined;
  } catch (error) {
    const [reason] = (error as Error).message.split('\n');
    return `it calls its code through the koffi package, which failed: ${reason}`;
  }
}
