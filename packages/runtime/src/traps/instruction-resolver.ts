import type { Address } from '@zerospot/arena';
import { BasicType, InitState, KlassField, ThreadField } from '@zerospot/arena/constants';
import { parameterSlots } from '@zerospot/classfile';
import { Access, ConstantTag, Op } from '@zerospot/classfile/constants';
import {
  basicTypeOf,
  callResolution,
  fieldResolution,
  guardOf,
  newArrayResolution,
  type Resolution,
  typeCheckResolution,
} from '@zerospot/interpreter';
import { Bytecode, Instruction } from '@zerospot/interpreter/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import {
  classAtHand,
  rememberFailure,
  repeatFailure,
  resolveClassAt,
} from '../classes/class-constants.js';
import {
  linkCallSite,
  linkPolymorphicCall,
  resolveRootAt,
  rootAtHand,
} from '../classes/dynamic-linking.js';
import { initializeClass } from '../classes/initialization.js';
import { findSignaturePolymorphic, LinkResolver } from '../classes/link-resolver.js';
import { namedClassAt, resolveMemberAt } from '../classes/member-constants.js';
import { unbox } from '../oops/boxing.js';
import { classAccessError } from '../oops/class-access.js';
import type { Field } from '../oops/field.js';
import type { Klass } from '../oops/klass.js';
import type { Method } from '../oops/method.js';
import type { JavaThread } from '../threads/java-thread.js';
import { javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { Site } from './site.js';

/** A Resolution, and what limits its use. */
export interface Outcome {
  readonly resolution: Resolution;
  /** The class that the instruction initialises (JVMS §5.5). */
  readonly initializes?: Klass;
  /** Whether another instruction with the same opcode and operand might fare otherwise. */
  readonly isForThisSiteOnly?: boolean;
}

/** What the instruction with this opcode and operand becomes, if one like it has been resolved. */
export function knownResolution(klass: Klass, op: Op, operand: number): Resolution | undefined {
  const { arena, klasses } = klass.universe;
  if (op !== Op.newarray) return klass.constants.instructions.get((operand << 8) | op);
  return newArrayResolution(arena, klasses.arrayOf(klasses.primitive(operand)).address);
}

/** Serves `Trap.resolve`. The instruction is then tried again, and traps again if more is to be done. */
export function resolveInstruction(thread: JavaThread): Routine<unknown> | undefined {
  const { vm } = thread;
  const { arena } = vm;
  const frame = thread.stack.topFrameAddress;
  const record = arena.i32[frame + FrameField.method];
  const bcp = arena.i32[frame + FrameField.bcp];
  const guard = guardOf(arena, record, bcp);
  if (guard === 0) return resolveSite(thread, new Site(vm, record, bcp), true);
  if (arena.i32[guard + KlassField.initState] !== InitState.initialized) {
    return initializeClass(thread, vm.klasses.at(guard));
  }
  vm.rewriter.liftGuard(record, bcp);
  return undefined;
}

/**
 * Resolves an instruction, under a guard if its class has yet to be initialised. Where that takes a
 * class to be loaded or Java to run, it only gives the routine which will do so.
 *
 * @param isNext Whether the thread is about to run it.
 */
export function resolveSite(
  thread: JavaThread,
  site: Site,
  isNext: boolean,
): Routine<unknown> | undefined {
  if (site.isResolved) return undefined;
  const { holder, op, index } = site;
  const known = knownResolution(holder, op, index);
  if (known) return void thread.vm.rewriter.resolve(site.record, site.bcp, known);

  let outcome: Outcome | undefined;
  if (op === Op.invokedynamic) return resolveCallSite(thread, site);
  if (site.namesMember) {
    const { classIndex } = holder.pool.memberReference(index);
    if (!classAtHand(thread, holder, classIndex)) return resolveClassAt(thread, holder, classIndex);
    if (site.isResolved) return undefined;
    const first = resolveMemberAt(thread, holder, index, op);
    if (first) return first;
    outcome = resolveMemberUse(site);
    if (!outcome) return resolvePolymorphicCall(thread, site);
  } else if (holder.pool.tag(index) !== ConstantTag.class) {
    const root = rootAtHand(holder, index);
    if (root === undefined) return resolveRootAt(thread, holder, index);
    outcome = { resolution: resolveConstant(holder, index, root) };
  } else {
    const klass = classAtHand(thread, holder, index);
    if (klass) outcome = resolveClassUse(site, klass);
    else if (isNext && testsNull(thread, holder, op, index)) return skipTypeTest(thread);
    else return resolveClassAt(thread, holder, index);
  }
  rewriteTo(site, outcome);
  return undefined;
}

/**
 * A type test of null resolves nothing (JVMS §6.5 checkcast), so its class may even be missing.
 * Where resolving can neither load nor fail, nobody can tell, and it saves further traps.
 */
function testsNull(thread: JavaThread, holder: Klass, op: Op, index: number): boolean {
  if ((op !== Op.checkcast && op !== Op.instanceof) || thread.stack.peek() !== 0) return false;
  const name = holder.pool.className(index).replace(/^\[+L(.*);$/, '$1');
  const klass = name.startsWith('java/') && thread.vm.loaders.boot.find(name);
  return !klass || classAccessError(holder, klass) !== undefined;
}

function skipTypeTest(thread: JavaThread): undefined {
  // Null is also the 0 that instanceof answers.
  thread.vm.arena.i32[thread.address + ThreadField.noticed] = 0;
  thread.continueAfter();
}

function rewriteTo(
  { holder, record, bcp, op, index }: Site,
  { resolution, initializes, isForThisSiteOnly }: Outcome,
): void {
  const guard = initializes && !initializes.isInitialized ? initializes.address : 0;
  if (guard === 0 && !isForThisSiteOnly) {
    holder.constants.instructions.set((index << 8) | op, resolution);
  }
  holder.universe.rewriter.resolve(record, bcp, resolution, guard);
}

function resolveConstant(holder: Klass, index: number, root: Address): Resolution {
  const { pool, universe: vm } = holder;
  const tag = pool.tag(index);
  const type =
    tag === ConstantTag.dynamic ? basicTypeOf(pool.dynamic(index).descriptor) : BasicType.object;
  if (type === BasicType.object) return fieldResolution(Op.getstatic, type, root, false);

  const copy = holder.metaspace.owning(() => vm.arena.metadata.allocate(2));
  vm.objects.store(copy, type, unbox(vm, vm.arena.i32[root])!.value);
  return fieldResolution(Op.getstatic, type, copy, false);
}

/** For a member that has been resolved. Undefined for a signature polymorphic method, but for a linker. */
export function resolveMemberUse(site: Site): Outcome | undefined {
  const member = site.holder.constants.resolved.get(site.index);
  return site.op <= Op.putfield
    ? resolveFieldAccess(site, member as Field)
    : resolveCall(site, member as Method);
}

function resolveFieldAccess(site: Site, field: Field): Outcome {
  const { holder: accessor, op, index } = site;
  const { holder, isStatic, accessFlags } = field;
  const kind = op <= Op.putstatic ? 'static' : 'non-static';
  const describe = (): string =>
    `field ${namedClassAt(accessor, index).externalName}.${field.name}`;
  if (isStatic !== op <= Op.putstatic) {
    throw javaLang('IncompatibleClassChangeError', `Expected ${kind} ${describe()}`);
  }
  const writesFinal =
    (op === Op.putstatic || op === Op.putfield) && (accessFlags & Access.final) !== 0;
  if (writesFinal) {
    const { method } = site;
    const initializer = isStatic ? '<clinit>' : '<init>';
    const fault =
      holder !== accessor
        ? `class (${accessor.externalName}) than the field's declaring class`
        : holder.file!.majorVersion >= 53 && method.name !== initializer
          ? `method (${method.name}) than the initializer method ${initializer} `
          : undefined;
    if (fault) {
      const message = `Update to ${kind} final ${describe()} attempted from a different ${fault}`;
      throw javaLang('IllegalAccessError', message);
    }
  }
  const place = isStatic ? holder.mirror + field.offset : field.offset;
  return {
    resolution: fieldResolution(op, field.type, place, (accessFlags & Access.volatile) !== 0),
    initializes: isStatic ? holder : undefined,
    isForThisSiteOnly: writesFinal,
  };
}

function resolveCall({ holder: caller, op, index }: Site, method: Method): Outcome | undefined {
  const vm = caller.universe;
  const named = namedClassAt(caller, index);
  const { descriptor } = caller.pool.memberReference(index);
  LinkResolver.checkStatic(method, op === Op.invokestatic, named);
  const words = parameterSlots(descriptor) + (method.isStatic ? 0 : 1);
  const call = (bytecode: Bytecode, b: number): Outcome => ({
    resolution: callResolution(bytecode, words, b),
  });

  const { holder, name } = method;
  if (method.isNative && method === findSignaturePolymorphic(holder, name)) {
    const linker = vm.methodHandles.find(name, descriptor);
    const bytecode = linker?.isStatic ? Bytecode.fast_invokestatic : Bytecode.fast_invokedirect;
    return linker && call(bytecode, linker.address);
  }
  if (op === Op.invokestatic)
    return { ...call(Bytecode.fast_invokestatic, method.address), initializes: holder };
  if (op === Op.invokespecial) {
    if (name === '<init>' && !holder.superclass) return call(Bytecode.fast_object_init, 0);
    method = LinkResolver.selectSpecial(caller, named, method);
    // The verifier lets any object pass for the interface, here too.
    if (caller.isInterface && name !== '<init>') {
      return call(Bytecode.fast_invokeinterface, vm.selectors.forSpecialCall(caller, method));
    }
    return call(Bytecode.fast_invokedirect, method.address);
  }
  // The verifier lets any object pass for an interface, so those calls must check the receiver.
  if (op === Op.invokeinterface || holder.isInterface) {
    return call(Bytecode.fast_invokeinterface, vm.selectors.forCall(named, method));
  }
  if (method.isStaticallyBound || (named.accessFlags & Access.final && !method.isAbstract)) {
    return call(Bytecode.fast_invokedirect, method.address);
  }
  return call(Bytecode.fast_invokevirtual, method.vtableOffset);
}

function* resolvePolymorphicCall(thread: JavaThread, site: Site): Routine {
  const { holder, index } = site;
  const callee = holder.constants.resolved.get(index) as Method;
  const { descriptor } = holder.pool.memberReference(index);
  const adapter = yield* linkPolymorphicCall(thread, holder, callee, descriptor);
  const words = parameterSlots(descriptor) + (callee.isStatic ? 0 : 1);
  rewriteTo(site, { resolution: callResolution(Bytecode.fast_invokehandle, words, adapter) });
}

/** Each invokedynamic instruction links, or fails, once for all threads (JVMS §5.4.3.6). */
function* resolveCallSite(thread: JavaThread, { holder, record, bcp, index }: Site): Routine {
  const { vm } = thread;
  const linked = bcp + Instruction.b;
  repeatFailure(thread, holder, -bcp);
  let adapter: Address;
  try {
    adapter = yield* linkCallSite(thread, holder, index);
  } catch (error) {
    adapter = vm.arena.i32[linked];
    if (adapter === 0) throw yield* rememberFailure(thread, holder, -bcp, error);
  }
  repeatFailure(thread, holder, -bcp);
  const resolution = callResolution(
    Bytecode.fast_invokedynamic,
    0,
    vm.arena.i32[linked] || adapter,
  );
  vm.rewriter.resolve(record, bcp, resolution);
}

export function resolveClassUse(site: Site, klass: Klass): Outcome {
  const { op } = site;
  const { arena, klasses } = klass.universe;
  if (op <= Op.ldc_w) {
    return { resolution: fieldResolution(Op.getstatic, BasicType.object, klass.mirrorRoot, false) };
  }
  if (op === Op.anewarray)
    return { resolution: newArrayResolution(arena, klasses.arrayOf(klass).address) };
  if (op === Op.multianewarray) {
    const { method, bcp } = site;
    const a = method.code!.code[method.bciAt(bcp) + 3];
    const resolution = { bytecode: Bytecode.fast_multianewarray, a, b: klass.address };
    return { resolution, isForThisSiteOnly: true };
  }
  if (op !== Op.new) return { resolution: typeCheckResolution(arena, op, klass.address) };
  if (klass.accessFlags & Access.abstract) throw javaLang('InstantiationError', klass.externalName);
  if (klass.name === 'java/lang/Class') throw javaLang('IllegalAccessError', klass.externalName);
  return {
    resolution: { bytecode: Bytecode.fast_new, a: 0, b: klass.address },
    initializes: klass,
  };
}
