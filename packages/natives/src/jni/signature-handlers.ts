/**
 * A *signature handler* moves a native method's arguments from the Mailbox to where C expects them
 * (System V ABI §3.2.3), and calls the function. A *result handler* then narrows what that has
 * returned to a Java value. They are machine code, and need nothing of any interpreter.
 */
import { BasicType } from '@zerospot/arena/constants';
import type { Method, Vm } from '@zerospot/runtime';
import * as x86 from '@zerospot/x86-assembler';
import { Address, Condition, Label } from '@zerospot/x86-assembler';
import { Mailbox } from './machine/layouts.js';
import type { Libc } from './machine/libc.js';
import {
  field,
  FLOAT_ARGUMENTS,
  INTEGER_ARGUMENTS,
  mailbox,
  StubAssembler,
} from './machine/stub-assembler.js';

const { rax, rbp, rcx, rdi, rdx, rsp, xmm0, xmm1 } = x86;

/** As many as fit HotSpot's fingerprint. A method with more gets the slow handler. */
const MOST_FINGERPRINTED_PARAMETERS = 14;

/** By BasicType, from boolean on. */
const LETTERS = 'ZCFDBSIJL V';
const letterOf = (type: BasicType): string => LETTERS[type - BasicType.boolean];

/** How to call C functions of one shape. */
export interface SignatureHandler {
  readonly entry: number;
  /** Where in the Mailbox it wants each argument after the `JNIEnv *`. */
  readonly places: readonly number[];
  /** Only for the slow handler, which wants the `JNIEnv *` too: how many of `Mailbox.words` go on the stack. */
  readonly stackWords?: number;
}

/** A piece of generated code. */
interface Stub {
  readonly entry: number;
  readonly listing: readonly string[];
}

/** Where the ABI passes each argument after the `JNIEnv *`, as the slow handler's place for it. */
function assignPlaces(types: readonly BasicType[]): { places: number[]; stackWords: number } {
  let [integers, floats, stackWords] = [1, 0, 0];
  const places = types.map((type) => {
    if (type === BasicType.float || type === BasicType.double) {
      if (floats < FLOAT_ARGUMENTS.length) return Mailbox.floats + 8 * floats++;
    } else if (integers < INTEGER_ARGUMENTS.length) return Mailbox.integers + 8 * integers++;
    return Mailbox.words + 8 * stackWords++;
  });
  return { places, stackWords };
}

function generateFastHandler(masm: StubAssembler, types: readonly BasicType[]): void {
  const { places, stackWords } = assignPlaces(types);
  const frameBytes = 8 * (stackWords | 1);
  masm.comment(`reserve ${frameBytes} bytes of stack`);
  masm.subq(rsp, frameBytes);
  masm.comment('rdi = JNIEnv');
  masm.movq(rdi, mailbox);
  places.forEach((place, index) => {
    const [from, type] = [field(Mailbox.words + 8 * index), types[index]];
    const note = (to: string): void => masm.comment(`${to} = word ${index}, ${BasicType[type]}`);
    const move = type === BasicType.long || type === BasicType.double ? 'movq' : 'movl';
    if (place >= Mailbox.words) {
      note(`[rsp+${place - Mailbox.words}]`);
      masm[move](rax, from);
      masm.movq(new Address(rsp, place - Mailbox.words), rax);
    } else if (place >= Mailbox.floats) {
      const register = FLOAT_ARGUMENTS[(place - Mailbox.floats) / 8];
      note(register.name);
      masm[move === 'movq' ? 'movsd' : 'movss'](register, from);
    } else {
      const register = INTEGER_ARGUMENTS[(place - Mailbox.integers) / 8];
      note(register.name);
      masm[move](register, from);
    }
  });
  masm.comment('call the function');
  masm.call(field(Mailbox.function));
  masm.comment('return');
  masm.addq(rsp, frameBytes);
  masm.ret();
}

/** Serves any signature: the runtime has decided where each argument goes. */
function generateSlowHandler(masm: StubAssembler): void {
  const [next, filled] = [new Label(), new Label()];
  masm.comment('make an aligned frame');
  masm.push(rbp);
  masm.movq(rbp, rsp);
  masm.movl(rcx, field(Mailbox.stackWords));
  masm.testl(rcx, 1);
  masm.jccb(Condition.zero, next);
  masm.push(rcx);
  masm.bind(next);
  masm.comment('push the words that go on the stack');
  masm.decq(rcx);
  masm.jccb(Condition.negative, filled);
  masm.push(new Address(mailbox, Mailbox.words, rcx, 8));
  masm.jmp(next);
  masm.bind(filled);
  masm.comment('load the integer registers');
  [...INTEGER_ARGUMENTS, rax].forEach((to, at) => masm.movq(to, field(Mailbox.integers + 8 * at)));
  masm.comment('load the floating-point registers');
  FLOAT_ARGUMENTS.forEach((to, at) => masm.movsd(to, field(Mailbox.floats + 8 * at)));
  masm.comment('call the function');
  masm.call(field(Mailbox.function));
  masm.comment('return');
  masm.leave();
  masm.ret();
}

const WIDENINGS: Partial<Record<BasicType, 'movsbq' | 'movzwl' | 'movswq' | 'movslq'>> = {
  [BasicType.byte]: 'movsbq',
  [BasicType.char]: 'movzwl',
  [BasicType.short]: 'movswq',
  [BasicType.int]: 'movslq',
};

function generateResultHandler(masm: StubAssembler, type: BasicType): void {
  const widening = WIDENINGS[type];
  if (type === BasicType.boolean) {
    masm.comment('any byte but 0 is true');
    masm.testb(rax, rax);
    masm.setb(Condition.notZero, rax);
    masm.movzbl(rax, rax);
  } else if (type === BasicType.float || type === BasicType.double) {
    masm.comment('take xmm0');
    masm[type === BasicType.float ? 'movdl' : 'movdq'](rax, xmm0);
  } else if (widening) {
    masm.comment(`keep only the ${BasicType[type]}`);
    masm[widening](rax, rax);
  }
  masm.comment(type === BasicType.void ? 'return' : 'store the result, and return');
  if (type !== BasicType.void) masm.movq(field(Mailbox.results), rax);
  masm.ret();
}

/** For a downcall, whose result may be a structure in two registers, and errno. */
function generateRawResultHandler(masm: StubAssembler): void {
  masm.comment('store rax, rdx, xmm0 and xmm1');
  masm.movq(field(Mailbox.results), rax);
  masm.movq(field(Mailbox.results + 8), rdx);
  masm.movsd(field(Mailbox.results + 16), xmm0);
  masm.movsd(field(Mailbox.results + 24), xmm1);
  masm.comment('store errno, and return');
  masm.movq(rax, field(Mailbox.errnoLocation));
  masm.movl(rax, new Address(rax));
  masm.movl(field(Mailbox.errno), rax);
  masm.ret();
}

/** Each comment, with the bytes that follow it. */
function listingOf(masm: StubAssembler, code: Uint8Array): string[] {
  const comments = [...masm.buffer.comments];
  return comments.map(([start, texts], index) => {
    const bytes = code.subarray(start, comments[index + 1]?.[0]);
    const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ');
    return `  +${start.toString(16).padStart(3, '0')}  ${texts.join('; ').padEnd(36)} ${hex}`;
  });
}

/** By name. Code is never freed, so all the VMs of a process share it. */
const generated = new Map<string, Stub>();

/** Finds or generates handlers. */
export class SignatureHandlerLibrary {
  private readonly printed = new Set<string>();

  constructor(
    private readonly vm: Vm,
    private readonly libc: Libc,
  ) {}

  /** Its first argument is the receiver, or the class of a static method. */
  signatureHandler(method: Method): SignatureHandler {
    const types = [...(method.isStatic ? [BasicType.object] : []), ...method.parameterTypes];
    if (types.length - 1 > MOST_FINGERPRINTED_PARAMETERS || !this.vm.flags.useFastSignatureHandlers)
      return { entry: this.slowSignatureHandler(method), ...assignPlaces(types) };
    const fingerprint = `(${types.slice(1).map(letterOf).join('')})`;
    const entry = this.stub(`signature handler ${fingerprint}`, method, (masm) =>
      generateFastHandler(masm, types),
    );
    return { entry, places: types.map((_, index) => Mailbox.words + 8 * index) };
  }

  /** @param user What `-XX:+PrintSignatureHandlers` is to name. Without one it prints nothing. */
  slowSignatureHandler(user?: Method | string): number {
    return this.stub('slow signature handler', user, generateSlowHandler);
  }

  resultHandler(method: Method): number {
    const type = method.resultType;
    return this.stub(`result handler ${letterOf(type)}`, method, (masm) =>
      generateResultHandler(masm, type),
    );
  }

  rawResultHandler(user?: string): number {
    return this.stub('result handler of downcalls', user, generateRawResultHandler);
  }

  private stub(
    name: string,
    user: Method | string | undefined,
    generate: (masm: StubAssembler) => void,
  ): number {
    let stub = generated.get(name);
    if (!stub) {
      const masm = new StubAssembler(this.libc);
      generate(masm);
      const code = masm.code();
      stub = { entry: this.libc.install(code), listing: listingOf(masm, code) };
      generated.set(name, stub);
    }
    if (user && this.vm.flags.printSignatureHandlers && !this.printed.has(name)) {
      this.printed.add(name);
      const heading = `${name} at 0x${stub.entry.toString(16)}, first used by ${user}`;
      this.vm.host.print(`${[heading, ...stub.listing].join('\n')}\n`);
    }
    return stub.entry;
  }
}
