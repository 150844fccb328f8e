import { type Address, lookUpSelector, type Ref } from '@zerospot/arena';
import {
  Global,
  KlassField,
  MemberNameField,
  MethodField,
  ThreadField,
} from '@zerospot/arena/constants';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';
import type { Method } from '../oops/method.js';
import { fillVtableEntry } from '../oops/method-selection.js';
import type { Universe } from '../oops/universe.js';
import type { JavaThread } from '../threads/java-thread.js';
import { JavaError, nonNull } from '../utilities/java-error.js';

// A backend may decline any intrinsic. The method then runs its bytecodes, or its native.

/** Gives no method these kinds from now on, and takes them from those that have them. */
export function withdrawKinds(vm: Universe, kinds: Iterable<MethodKind>): void {
  const { declinedKinds, arena } = vm;
  const { size } = declinedKinds;
  for (const kind of kinds) declinedKinds.add(kind);
  if (declinedKinds.size === size) return;
  vm.archive?.close();
  const withdraw = (method: Method): void => {
    const isCounted = arena.i32[method.address + MethodField.kind] === MethodKind.counted;
    method.setKind(
      arena.i32[method.address + (isCounted ? MethodField.countedKind : MethodField.kind)],
    );
  };
  for (const klass of vm.klasses.all()) {
    const records = arena.i32[klass.address + KlassField.methods];
    for (let index = 0; index < klass.methodCount; index++) {
      if (arena.i32[records + index] !== 0) withdraw(klass.methodAt(index));
    }
  }
  vm.methodHandles.all.forEach(withdraw);
}

/**
 * Does what the entry of a kind that never needs a native would have done. False if the method has
 * no such kind.
 */
export function enterWithoutFrame(thread: JavaThread, method: Method): boolean {
  const { vm, stack } = thread;
  const { i32 } = vm.arena;
  const linker = vm.methodHandles.kindOf(method);
  if (linker !== undefined && linker !== MethodKind.native) {
    i32[thread.address + ThreadField.callee] = targetOfLinker(thread, method.address, linker);
    return true;
  }
  const intrinsic = method.binding;
  if (!intrinsic || typeof intrinsic === 'function' || intrinsic.fallback) return false;
  const { compute } = methodKindTraits[intrinsic.kind];
  if (compute) {
    const [a, b, c] = method.parameterTypes.map(() => stack.popDouble()).reverse();
    stack.pushDouble(compute(a, b, c));
  } else {
    switch (intrinsic.kind) {
      case MethodKind.bitCast:
      case MethodKind.bitCast_wide:
        break;
      // The trap has been a fence.
      case MethodKind.unsafeFullFence:
      case MethodKind.empty:
        stack.drop(method.parameterWords);
        break;
      case MethodKind.getClass:
        stack.push(vm.objects.klassOf(stack.pop()).mirror);
        break;
      case MethodKind.currentThread:
        stack.push(thread.currentObject);
        break;
      case MethodKind.getThreadField:
        stack.push(i32[thread.address + intrinsic.operand]);
        break;
      case MethodKind.setThreadField:
        i32[thread.address + intrinsic.operand] = stack.peek();
        stack.drop(method.parameterWords);
        break;
      case MethodKind.klassFlag:
        stack.push(vm.objects.klassOfMirror(stack.pop()).flags & intrinsic.operand ? 1 : 0);
        break;
      default:
        return false;
    }
  }
  thread.continueAfter();
  return true;
}

function targetOfLinker(thread: JavaThread, linker: Address, kind: MethodKind): Address {
  const { vm, stack } = thread;
  const { i32 } = vm.arena;
  if (kind === MethodKind.invokeBasic) {
    const form = i32[receiverOf(thread, linker) + i32[Global.methodHandleForm]];
    return i32[i32[form + i32[Global.lambdaFormEntry]] + MemberNameField.vmtarget];
  }
  if (kind === MethodKind.linkToSpecial) receiverOf(thread, linker);
  const selected = kind === MethodKind.linkToVirtual ? selectForLinker(thread, linker) : 0;
  const member = stack.pop();
  return selected || i32[member + MemberNameField.vmtarget];
}

function receiverOf({ vm, stack }: JavaThread, linker: Address): Ref {
  const { i32 } = vm.arena;
  return nonNull(i32[stack.sp + i32[linker + MethodField.parameterUnits] - Word.units]);
}

/** Fills in the entry that a linker's MemberName selects, and gives it. 0 if it is bound statically. */
export function selectForLinker(thread: JavaThread, linker: Address): Address {
  const { vm, stack } = thread;
  const klass = vm.objects.klassOf(receiverOf(thread, linker));
  const vmindex = vm.arena.i32[stack.peek() + MemberNameField.vmindex];
  if (vmindex === 0) return 0;
  try {
    if (vmindex > 0) return fillVtableEntry(klass, vmindex);
    vm.selectors.fill(klass, -vmindex);
    return lookUpSelector(vm.arena.i32, klass.address, -vmindex);
  } catch (error) {
    const isInterfaceCall = vm.klasses.methodAt(linker).name === 'linkToInterface';
    throw error instanceof JavaError ? inWordsOfLinker(error, isInterfaceCall) : error;
  }
}

/** HotSpot's linkers know less of a failed selection than its instructions do. */
function inWordsOfLinker({ className, message }: JavaError, isInterfaceCall: boolean): JavaError {
  const receiver = /^Receiver class .* an implementation of the/;
  // These two are thrown by a method that HotSpot puts in the gap, whoever calls it.
  const isOfGap = /^(Conflicting default|Method \S+ is abstract)/.test(message ?? '');
  return new JavaError(
    className,
    isInterfaceCall && !isOfGap
      ? undefined
      : message?.replace(receiver, 'Missing implementation of'),
  );
}
