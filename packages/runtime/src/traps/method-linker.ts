import type { Address } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { setFrameShape } from '@zerospot/zero-stack';
import type { Runtime } from '../threads/java-thread.js';
import { knownResolution } from './instruction-resolver.js';

/** An invocation limit that is never reached in practice. */
export const NO_LIMIT = -1;

/** Serves `Trap.linkMethod`: gives a method its kind and, if it has bytecodes, its rewritten code. */
export function linkMethod(vm: Runtime, record: Address): void {
  const { arena, rewriter } = vm;
  const { i32 } = arena;
  // Another OS thread may have asked first.
  if (i32[record + MethodField.kind] !== MethodKind.unlinked) return;
  const method = vm.klasses.methodAt(record);
  const { holder, code, isSynchronized, binding } = method;
  const intrinsic =
    typeof binding === 'object' && binding?.isApplicable?.(vm) !== false ? binding : undefined;
  if (
    intrinsic &&
    (method.isNative ||
      (methodKindTraits[intrinsic.kind].fallback ?? intrinsic.kind) === MethodKind.native)
  ) {
    i32[record + MethodField.operand] = intrinsic.operand;
    method.setKind(intrinsic.kind);
  } else if (method.isNative) {
    rewriter.setKind(record, isSynchronized ? MethodKind.native_synchronized : MethodKind.native);
  } else if (code === undefined) {
    rewriter.setKind(record, MethodKind.abstract);
  } else {
    const { maxLocals, maxStack } = code;
    setFrameShape(arena, record, { parameterWords: method.parameterWords, maxLocals, maxStack });
    holder.metaspace.owning(() =>
      rewriter.link(record, {
        code,
        isSynchronized,
        isTrusted: holder.isPrivileged && vm.library.trustsBootClasses,
        knownResolution: (op, operand) => knownResolution(holder, op, operand),
      }),
    );
    if (intrinsic) method.setKind(intrinsic.kind);
  }

  const counters = vm.invocationCounters;
  if (counters) {
    i32[record + MethodField.invocationLimit] = counters.threshold ?? NO_LIMIT;
    i32[record + MethodField.countedKind] = i32[record + MethodField.kind];
    i32[record + MethodField.kind] = MethodKind.counted;
  }
}
