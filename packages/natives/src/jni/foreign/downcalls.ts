/**
 * The library's linker works out where the ABI wants each value, structures and variadic calls
 * included. So a downcall stub is only a list of moves, and the slow signature handler serves them all.
 */
import type { Ref } from '@zerospot/arena';
import { BasicType, StackField } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  javaField,
  type JavaThread,
  type Method,
  type NativeFunction,
  type NativeTable,
  natives,
  nothingToDo,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { FrameField } from '@zerospot/zero-stack/constants';
import { JavaVm } from '../java-vm.js';
import { Libraries } from '../libraries.js';
import { Mailbox } from '../machine/layouts.js';
import type { Profile } from '../machine/native-thread.js';
import { parameterOffsets } from '../native-methods.js';
import {
  ABI,
  argumentPlace,
  readStorages,
  type ResultPart,
  resultParts,
  type Storage,
  StorageType,
  StubLocation,
} from './storage.js';

const stubField = javaField<bigint>(`${ABI}NativeEntryPoint`, 'downcallStubAddress');

interface DowncallStub {
  /** For each argument but the NativeEntryPoint, which comes last. */
  readonly moves: readonly (Storage | undefined)[];
  readonly stackWords: number;
  readonly results: readonly ResultPart[];
}

class Downcalls {
  /** By the numbers that the library takes for their addresses. */
  readonly stubs = new Map<number, DowncallStub>();
  readonly jvm: JavaVm;
  readonly signatureHandler: number;
  readonly resultHandler: number;
  /** By the function's address. */
  private readonly profiles = new Map<number, Profile>();
  private lastNumber = 0;

  constructor(private readonly vm: Vm) {
    const { handlers } = (this.jvm = vm.attachment(JavaVm));
    this.signatureHandler = handlers.slowSignatureHandler('a downcall');
    this.resultHandler = handlers.rawResultHandler('a downcall');
  }

  add(argumentMoves: Ref, resultMoves: Ref): number {
    const moves = readStorages(this.vm, argumentMoves);
    const stackWords = moves.filter((move) => move?.type === StorageType.stack).length;
    const results = resultParts(this.vm, resultMoves);
    this.stubs.set(++this.lastNumber, { moves, stackWords, results });
    return this.lastNumber;
  }

  profileOf(entry: number): Profile {
    let profile = this.profiles.get(entry);
    if (!profile) this.profiles.set(entry, (profile = this.jvm.newProfile()));
    return profile;
  }
}

/** The body of a `MethodHandle.linkToNative` of one shape. */
export function linkToNative(linker: Method): NativeFunction {
  const { parameterTypes: types, resultType } = linker;
  const offsets = parameterOffsets(linker);
  /** Only a critical call has references among its arguments: arrays, which must not move. */
  const passesArrays = types.slice(0, -1).includes(BasicType.object);

  function call(thread: JavaThread): JavaValue | Routine<JavaValue> {
    const { vm } = thread;
    const { i32 } = vm.arena;
    const downcalls = vm.attachment(Downcalls);
    const { memory } = downcalls.jvm;
    const env = downcalls.jvm.environmentOf(thread);
    const { native } = env;
    const first = i32[i32[thread.address + StackField.topFrame] + FrameField.locals];
    const entryPoint = i32[first - offsets[offsets.length - 1]];
    const { moves, stackWords, results } = downcalls.stubs.get(
      Number(stubField.get(vm, entryPoint)),
    )!;
    const pointerAt = (slot: number): number => (i32[slot] >>> 0) + i32[slot + 1] * 2 ** 32;
    const locations = [0, 0, 0];
    for (let index = 0; index < moves.length; index++) {
      const [move, slot] = [moves[index], first - offsets[index]];
      if (!move) continue;
      const isArray = types[index] === BasicType.object;
      if (isArray || move.type === StorageType.placeholder) {
        const base = isArray && i32[slot] !== 0 ? vm.nativeMemory.base + 4 * i32[slot] : 0;
        const address = base + pointerAt(isArray ? first - offsets[index + 1] : slot);
        if (move.type === StorageType.placeholder) locations[move.index] = address;
        else native.setPointer(argumentPlace(move), address);
      } else {
        const to = argumentPlace(move) >> 2;
        native.i32[to] = i32[slot];
        native.i32[to + 1] = types[index] === BasicType.int ? i32[slot] >> 31 : i32[slot + 1];
      }
    }

    const resultOf = (): JavaValue => {
      const state = locations[StubLocation.capturedState];
      if (state !== 0) memory.store(state, native.int(Mailbox.errno), 4);
      if (results.length === 1) return native.load(results[0].place, resultType);
      for (const { place, offset } of results)
        memory.copy(native.address + place, locations[StubLocation.returnBuffer] + offset, 8);
      return 0;
    };
    const entry = locations[StubLocation.targetAddress];
    env.beginCall();
    native.setPointer(Mailbox.stackWords, stackWords);
    native.prepareCall(downcalls.signatureHandler, entry, downcalls.resultHandler);
    return env.call(downcalls.profileOf(entry), resultOf);
  }

  function* callWithArrays(thread: JavaThread): Routine<JavaValue> {
    const { gcLocker } = thread.vm;
    yield* gcLocker.stall(thread);
    gcLocker.lock(thread);
    try {
      const outcome = call(thread);
      return typeof outcome === 'object' ? yield* outcome : outcome;
    } finally {
      gcLocker.unlock(thread);
    }
  }

  linker.readsOwnArguments = true;
  return passesArrays ? callWithArrays : call;
}

export const downcallNatives: NativeTable[] = [
  natives('jdk/internal/vm/ForeignLinkerSupport', {
    'isSupported0()Z': ({ vm }) => !vm.attachment(Libraries).refusalOf('the native linker'),
  }),
  natives(`${ABI}NativeEntryPoint`, {
    'registerNatives()V': nothingToDo,
    [`makeDowncallStub(Ljava/lang/invoke/MethodType;L${ABI}ABIDescriptor;[L${ABI}VMStorage;[L${ABI}VMStorage;ZIZ)J`]:
      ({ vm }, _type: Ref, _abi: Ref, argumentMoves: Ref, resultMoves: Ref) =>
        BigInt(vm.attachment(Downcalls).add(argumentMoves, resultMoves)),
    'freeDowncallStub0(J)Z': ({ vm }, stub: bigint) =>
      vm.attachment(Downcalls).stubs.delete(Number(stub)),
  }),
];
