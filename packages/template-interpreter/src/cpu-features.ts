import { CodePages } from './native-code.js';

/** The instructions beyond x86-64's baseline that the generator can use. */
export interface CpuFeatures {
  /** Shifts by a count in any register. */
  readonly bmi2: boolean;
  /** Fused multiply-add. */
  readonly fma: boolean;
}

const BMI2 = 1;
const FMA = 2;

/**
 * `int probe()`, which returns those bits (Intel SDM volume 2, CPUID). Every start runs it, and one
 * that finds its templates in the cache would load the assembler for this alone.
 */
const PROBE = `
  53                 ;     push rbx
  45 31 c0           ;     xor r8d, r8d         the result
  31 c0              ;     xor eax, eax
  0f a2              ;     cpuid
  41 89 c1           ;     mov r9d, eax         the highest leaf
  b8 01 00 00 00     ;     mov eax, 1
  0f a2              ;     cpuid
  f7 d1              ;     not ecx
  f7 c1 00 10 00 08  ;     test ecx, 0x8001000  both OSXSAVE and FMA?
  75 0f              ;     jnz 1
  31 c9              ;     xor ecx, ecx
  0f 01 d0           ;     xgetbv
  f7 d0              ;     not eax
  a8 06              ;     test al, 6           does the system save the SSE and AVX registers?
  75 04              ;     jnz 1
  41 83 c8 02        ;     or r8d, FMA
  41 83 f9 07        ; 1:  cmp r9d, 7
  72 11              ;     jb 2
  b8 07 00 00 00     ;     mov eax, 7
  31 c9              ;     xor ecx, ecx
  0f a2              ;     cpuid
  0f ba e3 08        ;     bt ebx, 8
  41 83 d0 00        ;     adc r8d, 0           BMI2
  44 89 c0           ; 2:  mov eax, r8d
  5b                 ;     pop rbx
  c3                 ;     ret`;

let detected: CpuFeatures | undefined;

/** Asks the CPU. Throws if this process cannot run generated code. */
export function detectCpuFeatures(): CpuFeatures {
  if (detected) return detected;
  const code = Buffer.from(PROBE.replace(/;.*|\s/g, ''), 'hex');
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
