import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import {
  collect,
  type Continuation,
  type ContinuationEntry,
  javaField,
  javaLang,
  type JavaThread,
  natives,
  type NativeTable,
  nothingToDo,
  type Pinning,
  type Preemption,
  returnFromFrame,
  type Vm,
} from '@zerospot/runtime';
import type { ZeroStack } from '@zerospot/zero-stack';

const CONTINUATION = 'jdk/internal/vm/Continuation';
const STACK_CHUNK = 'jdk/internal/vm/StackChunk';

const tailField = javaField(CONTINUATION, 'tail');
const scopeField = javaField(CONTINUATION, 'scope');
const parentField = javaField(CONTINUATION, 'parent');
const childField = javaField(CONTINUATION, 'child');
/** The library takes a chunk to hold frames if this differs from its `bottom`, which stays 0. */
const spField = javaField(STACK_CHUNK, 'sp');
const innermostField = javaField('java/lang/Thread', 'cont');

/** What `doYield` and `isPinned0` return. */
const PINNING_CODES: Record<Pinning, number> = { criticalSection: 2, nativeFrame: 3, monitor: 4 };

/** No continuation is parked in the last 8 MiB of the arena, so that others can still start and end. */
const RESERVE_UNITS = 2 ** 21;

/** The runtime's side of a `Continuation` object, from its first run to its end. */
export function continuationOf(vm: Vm, object: Ref): Continuation | undefined {
  const chunk = tailField.get(vm, object);
  return chunk === 0 ? undefined : vm.continuations.of(chunk);
}

/** The continuations from `first` outwards, to the one of this scope or else the last. */
function outwardsFrom(vm: Vm, first: Ref, scope: Ref): Continuation[] {
  const chain: Continuation[] = [];
  for (let each = first; each !== 0; each = parentField.get(vm, each)) {
    const continuation = continuationOf(vm, each);
    if (continuation) chain.push(continuation);
    if (scopeField.get(vm, each) === scope) break;
  }
  return chain;
}

/** The mounted continuations of a thread, from the innermost to the one of this scope, if there is one. */
export function mountedInScope({ vm, object }: JavaThread, scope: Ref): Continuation[] | undefined {
  const innermost = innermostField.get(vm, object);
  for (let each = innermost; each !== 0; each = parentField.get(vm, each)) {
    if (scopeField.get(vm, each) === scope) return outwardsFrom(vm, innermost, scope);
  }
  return undefined;
}

/** The stacks of a continuation that is not mounted: from the nested one that yielded, out to this scope. */
export function suspendedStacks(vm: Vm, object: Ref, scope: Ref = 0): ZeroStack[] {
  while (childField.get(vm, object) !== 0) object = childField.get(vm, object);
  return outwardsFrom(vm, object, scope).map(({ stack }) => stack);
}

class ContinuationState {
  /** Of other continuations, and of virtual threads. */
  readonly entries: ContinuationEntry[] = [];
  /** How many continuations were left when a collection last failed to make room. */
  countWhenFull = 0;
}

/** Throws OutOfMemoryError if the arena has no room for more stacks, even after a full collection. */
function checkRoom(vm: Vm): void {
  const { arena, continuations } = vm;
  if (arena.malloc.room >= RESERVE_UNITS) return;
  const state = vm.attachment(ContinuationState);
  // Collecting for every refusal would take time in proportion to their square.
  if (
    continuations.count > 1.01 * state.countWhenFull ||
    continuations.count < 0.99 * state.countWhenFull
  ) {
    collect(vm, { cause: 'Allocation Failure', full: true });
    if (arena.malloc.room >= 2 * RESERVE_UNITS) return;
    // Release 25 keeps the error to itself, and parks the carrier.
    if (state.countWhenFull === 0) {
      vm.host.log(
        `Warning: the stacks of ${continuations.count} virtual threads fill the VM's memory. A smaller -Xmx leaves more for them.\n`,
      );
    }
    state.countWhenFull = continuations.count;
  }
  throw javaLang('OutOfMemoryError', 'no room for the stacks of more virtual threads');
}

function begin(
  vm: Vm,
  object: Ref,
  isVirtualThread: boolean,
  preemption?: Preemption,
): Continuation {
  const entry = (vm.attachment(ContinuationState).entries[+isVirtualThread] ??= {
    method: vm.dictionary.bootClass(CONTINUATION).findMethod('enter', `(L${CONTINUATION};Z)V`)!,
    isVirtualThread,
    isPinnedByMonitors: !preemption,
    preemption: isVirtualThread ? preemption : undefined,
  });
  const chunk = vm.objects.newInstance(vm.dictionary.bootClass(STACK_CHUNK));
  const continuation = vm.continuations.create(chunk, entry);
  if (!continuation)
    throw javaLang('OutOfMemoryError', 'no room for the stack of a virtual thread');
  tailField.set(vm, object, chunk);
  return continuation;
}

/** Tells the library that the innermost continuation of a thread is about to be suspended. */
export function markSuspended({ vm, object }: JavaThread): void {
  spField.set(vm, tailField.get(vm, innermostField.get(vm, object)), 1);
}

function doYield(thread: JavaThread): number | void {
  const continuation = thread.continuation!;
  const { pinning } = continuation;
  if (pinning) return PINNING_CODES[pinning];
  if (continuation.countedWords === 0) checkRoom(thread.vm);
  markSuspended(thread);
  returnFromFrame(thread, BasicType.int, 0);
  continuation.suspend();
}

function isPinned(thread: JavaThread, scope: Ref): number {
  for (const { pinning } of mountedInScope(thread, scope) ?? []) {
    if (pinning) return PINNING_CODES[pinning];
  }
  return 0;
}

/** @param preemption Given if virtual threads own their monitors, and wait for them unmounted. */
export function continuationNatives(preemption?: Preemption): NativeTable {
  return natives(CONTINUATION, {
    'registerNatives()V': nothingToDo,
    [`enterSpecial(L${CONTINUATION};ZZ)V`](
      thread,
      object: Ref,
      hasBegun: boolean,
      isVirtual: boolean,
    ) {
      const { vm } = thread;
      if (!hasBegun) return begin(vm, object, isVirtual, preemption).run(thread, [object, 0]);
      const chunk = tailField.get(vm, object);
      spField.set(vm, chunk, 0);
      vm.continuations.of(chunk)!.run(thread, []);
    },
    'doYield()I': doYield,
    'isPinned0(Ljdk/internal/vm/ContinuationScope;)I': isPinned,
    'pin()V'({ continuation }) {
      if (continuation) continuation.pinCount++;
    },
    'unpin()V'({ continuation }) {
      if (continuation?.pinCount === 0) throw javaLang('IllegalStateException', 'Not pinned');
      if (continuation) continuation.pinCount--;
    },
  });
}

export const continuationSupportNatives = natives(`${CONTINUATION}Support`, {
  'isSupported0()Z': () => true,
});
