import type { Ref } from '@zerospot/arena';
import { ReferenceKind } from '@zerospot/classfile';
import {
  type BootstrapInfo,
  type CallSiteTarget,
  type InvokeUpcalls,
  type JavaArgument,
  JavaCalls,
  type JavaThread,
  type Routine,
} from '@zerospot/runtime';
import { targetOf } from '../java-lang-invoke/member-name.js';
import { jdkOf } from './release.js';

function upcall(thread: JavaThread, name: string, values: JavaArgument[]): Routine<Ref> {
  const owner = thread.vm.dictionary.bootClass('java/lang/invoke/MethodHandleNatives');
  return JavaCalls.callStatic(thread, owner, name, owner.findMethod(name)!.descriptor, values);
}

/** The arguments that `linkCallSite` and `linkDynamicConstant` have in common. */
function bootstrapArguments({ vm }: JavaThread, bootstrap: BootstrapInfo): JavaArgument[] {
  const { objects, strings } = vm;
  const { caller, index, method, name, type, staticArguments } = bootstrap;
  const refs = staticArguments.map(({ ref }) => ref);
  const isBare = refs.length === 1 && refs[0] !== 0 && !objects.klassOf(refs[0]).isArray;
  const packed =
    refs.length === 0 ? 0 : isBare ? refs[0] : objects.newObjectArray('java/lang/Object', refs);
  // Release 17 alone is told the index, and makes no use of it.
  const place = jdkOf(vm).release === 17 ? [index] : [];
  return [caller.mirror, ...place, method, strings.intern(name), type, packed];
}

/** Calls a linker that answers with a MemberName and an appendix. */
function* link(
  thread: JavaThread,
  linker: string,
  values: JavaArgument[],
): Routine<CallSiteTarget> {
  const { vm } = thread;
  const box = thread.handle(vm.objects.newObjectArray('java/lang/Object', [0]));
  const method = targetOf(vm, yield* upcall(thread, linker, [...values, box]));
  return { method, appendix: thread.handle(vm.objects.element(box.ref, 0)) };
}

/** The calls up to `MethodHandleNatives`. */
export const invokeUpcalls: InvokeUpcalls = {
  methodType(thread: JavaThread, result, parameters) {
    const mirrors = parameters.map(({ mirror }) => mirror);
    const array = thread.vm.objects.newObjectArray('java/lang/Class', mirrors);
    return upcall(thread, 'findMethodHandleType', [result.mirror, array]);
  },
  methodHandle(thread: JavaThread, caller, kind, { klass, name, type }) {
    const values = [caller.mirror, kind, klass.mirror, thread.vm.strings.intern(name), type];
    return upcall(thread, 'linkMethodHandleConstant', values);
  },
  dynamicConstant(thread: JavaThread, bootstrap) {
    return upcall(thread, 'linkDynamicConstant', bootstrapArguments(thread, bootstrap));
  },
  callSite(thread: JavaThread, bootstrap) {
    return link(thread, 'linkCallSite', bootstrapArguments(thread, bootstrap));
  },
  polymorphicCall(thread: JavaThread, caller, { holder, name }, type) {
    const kind = ReferenceKind.invokeVirtual;
    const values = [caller.mirror, kind, holder.mirror, thread.vm.strings.intern(name), type];
    return link(thread, 'linkMethod', values);
  },
};
