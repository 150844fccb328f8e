/** An upcall stub makes a request, as a JNI function does. The runtime then calls a method handle. */
import type { Address, Ref } from '@zerospot/arena';
import { BasicType, Global, MemberNameField } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  initializeClass,
  JavaCalls,
  javaField,
  type Method,
  type NativeTable,
  natives,
  nothingToDo,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { r10, r11, rax } from '@zerospot/x86-assembler';
import { JavaVm } from '../java-vm.js';
import type { JniEnvironment } from '../jni-environment.js';
import { Mailbox, Request } from '../machine/layouts.js';
import { StubAssembler } from '../machine/stub-assembler.js';
import {
  ABI,
  argumentPlace,
  readStorages,
  type ResultPart,
  resultParts,
  type Storage,
  StorageType,
} from './storage.js';

const REGISTERS = `${ABI}UpcallLinker$CallRegs`;
const argumentsField = javaField(REGISTERS, 'argRegs');
const resultsField = javaField(REGISTERS, 'retRegs');

/** Stubs are generated a page at a time, since a page that C may be running cannot be written. */
const STUB_BYTES = 32;
const STUBS_PER_PAGE = 128;
/** Two vector registers. */
const RETURN_BUFFER_BYTES = 32;

interface UpcallStub {
  readonly number: number;
  /** The root of a method handle whose parameters and result are all primitive. */
  readonly target: Address;
  readonly moves: readonly Storage[];
  readonly results: readonly ResultPart[];
}

/** The method of a handle's lambda form, whose first argument is the handle. */
function entryOf({ arena: { i32 }, klasses }: Vm, handle: Ref): Method {
  const form = i32[handle + i32[Global.methodHandleForm]];
  return klasses.methodAt(i32[i32[form + i32[Global.lambdaFormEntry]] + MemberNameField.vmtarget]);
}

/** The library catches every exception, and ends the VM for it. */
function* serve(env: JniEnvironment, { target, moves, results }: UpcallStub): Routine {
  const { thread, vm, native } = env;
  const { memory } = env.jvm;
  const handle = thread.handle(vm.arena.i32[target]);
  const method = entryOf(vm, handle.ref);
  const buffer = results.length > 1 ? vm.nativeMemory.allocate(RETURN_BUFFER_BYTES) : 0;
  const values = moves.map((move, index) => {
    if (move.type === StorageType.placeholder) return BigInt(buffer);
    const place = move.type === StorageType.stack ? Mailbox.words : argumentPlace(move);
    if (move.type === StorageType.stack)
      memory.copy(native.pointer(Mailbox.stackArguments) + move.index, native.address + place, 8);
    return native.load(place, method.parameterTypes[index + 1]);
  });
  if (!method.holder.isInitialized) yield* initializeClass(thread, method.holder);
  const result = yield* JavaCalls.call<JavaValue>(thread, method, [handle, ...values]);
  if (results.length === 1) return native.store(results[0].place, method.resultType, result);
  for (const { place, offset } of results) memory.copy(buffer + offset, native.address + place, 8);
  vm.nativeMemory.free(buffer);
}

class Upcalls {
  private readonly jvm: JavaVm;
  /** By their addresses. */
  private readonly stubs = new Map<number, UpcallStub>();
  private readonly unused: { readonly number: number; readonly address: number }[] = [];
  private generatedCount = 0;

  constructor(private readonly vm: Vm) {
    this.jvm = vm.attachment(JavaVm);
  }

  add(handle: Ref, registers: Ref): number {
    const { vm } = this;
    if (this.unused.length === 0) this.generatePage();
    const { number, address } = this.unused.pop()!;
    const stub = {
      number,
      target: vm.heap.newRoot(handle),
      moves: readStorages(vm, argumentsField.get(vm, registers)) as Storage[],
      results: resultParts(vm, resultsField.get(vm, registers)),
    };
    this.stubs.set(address, stub);
    this.jvm.upcalls[number] = {
      name: 'an upcall stub',
      result: BasicType.void,
      parameters: [],
      body: (env) => serve(env, stub),
    };
    return address;
  }

  remove(address: number): boolean {
    const stub = this.stubs.get(address);
    if (!stub) return false;
    this.vm.heap.freeRoot(stub.target);
    this.jvm.upcalls[stub.number] = undefined;
    this.unused.push({ number: stub.number, address });
    return this.stubs.delete(address);
  }

  private generatePage(): void {
    const { libc, threads } = this.jvm;
    const masm = new StubAssembler(libc);
    const numbers = Array.from({ length: STUBS_PER_PAGE }, () => this.generatedCount++);
    for (const number of numbers) {
      masm.loadAddress(r10, threads.address);
      masm.loadAddress(r11, threads.stubs.enter);
      masm.movl(rax, Request.upcall + number);
      masm.jmp(r11);
      masm.alignUnreached(STUB_BYTES);
    }
    const start = libc.install(masm.code());
    this.unused.push(
      ...numbers.map((number, at) => ({ number, address: start + at * STUB_BYTES })),
    );
  }
}

export const upcallNatives: NativeTable[] = [
  natives(`${ABI}UpcallLinker`, {
    'registerNatives()V': nothingToDo,
    [`makeUpcallStub(Ljava/lang/invoke/MethodHandle;L${ABI}ABIDescriptor;L${REGISTERS};ZJ)J`]: (
      { vm },
      handle: Ref,
      _: Ref,
      registers: Ref,
    ) => BigInt(vm.attachment(Upcalls).add(handle, registers)),
  }),
  natives(`${ABI}UpcallStubs`, {
    'registerNatives()V': nothingToDo,
    'freeUpcallStub0(J)Z': ({ vm }, address: bigint) =>
      vm.attachment(Upcalls).remove(Number(address)),
  }),
];
