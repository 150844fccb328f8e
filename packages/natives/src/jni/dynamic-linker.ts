import { type ByteString, type JavaThread, type Routine, type Vm } from '@zerospot/runtime';
import * as x86 from '@zerospot/x86-assembler';
import { Address, Condition, Label } from '@zerospot/x86-assembler';
import { JavaVm } from './java-vm.js';
import { Status } from './machine/layouts.js';
import { linkScope, SHARED_SYMBOLS } from './machine/link-scope.js';
import { StubAssembler } from './machine/stub-assembler.js';
import { textOf } from './modified-utf8.js';

const RTLD_LAZY = 1;
const RTLD_NOLOAD = 4;
const RTLD_DEEPBIND = 8;
const RTLD_DEFAULT = 0;
const MFD_CLOEXEC = 1;
/** The VM thread waits for the linker, since the Host's next look-up in libc would anyway. */
const LINKER_PAUSE_NANOS = 500_000_000;

const cString = (text: ByteString): Uint8Array =>
  Uint8Array.from(`${text}\0`, (each) => each.charCodeAt(0));

/** The linker takes two files with one name for the same, so each scope's path is spelled anew. */
let scopesOpened = 0;

/** `dlopen` and its kin. They run as C code does, since a library's constructors may do anything. */
export class DynamicLinker {
  private readonly jvm: JavaVm;
  /** What every library is to find before all else: see `linkScope`. */
  private readonly symbols = new Map<string, number>();

  constructor(vm: Vm) {
    const { libc } = (this.jvm = vm.attachment(JavaVm));
    for (const name of SHARED_SYMBOLS.split(/\s+/)) {
      const address = libc.word('dlsym', RTLD_DEFAULT, cString(name));
      if (address !== 0) this.symbols.set(name, address);
    }
    this.defineInvocationApi();
  }

  /**
   * A library's handle, or else the linker's complaint.
   *
   * @param mark A name that `startOf` will find, on any thread, until the handle is closed.
   */
  *open(
    thread: JavaThread,
    name: ByteString,
    mark: ByteString = 'zerospot',
  ): Routine<number | ByteString> {
    const { libc, memory } = this.jvm;
    const scope = linkScope(name, mark, this.symbols);
    const file = libc.descriptor('memfd_create', cString('zerospot-scope'), MFD_CLOEXEC);
    libc.word('write', file, scope, scope.length);
    const spelling = (++scopesOpened).toString(2).replace(/./g, (bit) => (+bit ? './' : '/'));
    const path = `/proc/self/fd/${spelling}${file}`;
    const handle = yield* this.withText(path, (text) =>
      this.call(thread, 'dlopen', text, RTLD_LAZY | RTLD_DEEPBIND),
    );
    libc.int('close', file);
    return handle || textOf(memory.stringAt(yield* this.call(thread, 'dlerror')));
  }

  /** The address of a symbol in a library or in those that it needs, or 0. */
  find(thread: JavaThread, handle: number, name: ByteString): Routine<number> {
    return this.withText(name, (text) => this.call(thread, 'dlsym', handle, text));
  }

  /** The address of a library that is loaded already, or 0. */
  *startOf(thread: JavaThread, name: ByteString): Routine<number> {
    const handle = yield* this.withText(name, (text) =>
      this.call(thread, 'dlopen', text, RTLD_LAZY | RTLD_NOLOAD),
    );
    if (handle === 0) return 0;
    // A handle is a `struct link_map`, which begins with that.
    const start = this.jvm.memory.pointerAt(handle);
    yield* this.close(thread, handle);
    return start;
  }

  *close(thread: JavaThread, handle: number): Routine {
    yield* this.call(thread, 'dlclose', handle);
  }

  *withText<Result>(text: ByteString, use: (address: number) => Routine<Result>): Routine<Result> {
    const { libc } = this.jvm;
    const address = libc.duplicate(cString(text));
    const result = yield* use(address);
    libc.int('free', address);
    return result;
  }

  private *call(thread: JavaThread, name: string, ...values: number[]): Routine<number> {
    const { jvm } = this;
    const env = jvm.environmentOf(thread);
    const { isInLinker } = env;
    env.isInLinker = true;
    try {
      return yield* jvm.call(thread, jvm.libc.symbol(name), values, LINKER_PAUSE_NANOS);
    } finally {
      env.isInLinker = isInLinker;
    }
  }

  /** A library that looks for a VM finds this one, and none can start HotSpot. */
  private defineInvocationApi(): void {
    const { rax, rdi, rdx, rsi } = x86;
    const { libc, threads } = this.jvm;
    const masm = new StubAssembler(libc);
    const [noRoom, noCount] = [new Label(), new Label()];
    masm.comment('jint JNI_GetCreatedJavaVMs(JavaVM **found, jsize room, jsize *count)');
    masm.testl(rsi, rsi);
    masm.jcc(Condition.lessEqual, noRoom);
    masm.loadAddress(rax, threads.address);
    masm.movq(new Address(rdi), rax);
    masm.bind(noRoom);
    masm.testq(rdx, rdx);
    masm.jcc(Condition.zero, noCount);
    masm.movl(new Address(rdx), 1);
    masm.bind(noCount);
    masm.movl(rax, Status.ok);
    masm.ret();
    const create = masm.offset;
    masm.movl(rax, Status.vmExists);
    masm.ret();
    const start = libc.install(masm.code());
    this.symbols.set('JNI_GetCreatedJavaVMs', start).set('JNI_CreateJavaVM', start + create);
  }
}
