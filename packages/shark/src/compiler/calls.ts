/** Finds out what a call can reach, and inlines that or calls it. */
import { type Address, lookUpSelector } from '@zerospot/arena';
import { Global, MemberNameField, MethodField, ThreadField } from '@zerospot/arena/constants';
import { Adapter, Bytecode, MethodKind } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';
import { callStub } from '../execution/stubs.js';
import type { MethodData, ReceiverRow } from '../method-data.js';
import { Reason, SpillField, Stub } from '../records.js';
import { Signature } from '../signature.js';
import { loadOf, Type, Wasm } from '../wasm/opcodes.js';
import type { Jump } from './graph.js';
import { whyNotInline } from './inlining.js';
import { intrinsicFor } from './intrinsics.js';
import { Exit, Kind, type Node, type Site } from './ir.js';
import { boxedField, GET_CALLER_CLASS, isPlainCaller } from './library.js';
import { lookUp, nullCheck } from './objects.js';
import type { Scope } from './scope.js';

/** The result of a call: undefined if it is void, or never returns. */
type Result = Node | undefined;

/** A rarer receiver gets no test of its own. */
const LEAST_SHARE = 0.08;

/** Compiles one of the `fast_invoke` instructions. */
export function compileCall(scope: Scope, bytecode: Bytecode, operand: number): void {
  const { graph, compilation } = scope;
  const { i32 } = compilation.arena;
  let result: Result;
  if (bytecode === Bytecode.fast_invokevirtual || bytecode === Bytecode.fast_invokeinterface) {
    const { descriptor } = scope.data.method.holder.pool.memberReference(scope.poolIndex);
    const signature = Signature.ofInstanceMethod(descriptor);
    const vmindex = bytecode === Bytecode.fast_invokevirtual ? operand : -operand;
    result = dispatch(scope, vmindex, signature, scope.popAll(signature.parameters));
  } else {
    const hasAdapter =
      bytecode === Bytecode.fast_invokedynamic || bytecode === Bytecode.fast_invokehandle;
    const callee = compilation.methodAt(hasAdapter ? i32[operand + Adapter.method] : operand);
    const appendix = hasAdapter ? i32[operand + Adapter.appendix] : 0;
    const { parameters } = callee.signature;
    const values = scope.popAll(appendix ? parameters.slice(0, -1) : parameters);
    if (appendix) values.push(compilation.constantObject(graph.int(appendix), 0, i32[appendix]));
    if (bytecode === Bytecode.fast_invokedirect || bytecode === Bytecode.fast_invokehandle) {
      nullCheck(scope, values[0]);
    }
    result = invoke(scope, callee, values);
  }
  if (result) scope.push(result);
}

/** A call whose callee is known. It makes `share` of the calls at this instruction. */
function invoke(scope: Scope, callee: MethodData, values: Node[], share: number = 1): Result {
  const { graph, compilation } = scope;
  if (!graph.isReachable) return undefined;
  const { kind, method, signature } = callee;
  if (kind === MethodKind.invokeBasic) return invokeBasic(scope, signature, values);
  if (
    kind === MethodKind.linkToStatic ||
    kind === MethodKind.linkToSpecial ||
    kind === MethodKind.linkToVirtual
  ) {
    return linkTo(scope, kind, signature, values);
  }
  const caller = scope.caller?.data.method.holder;
  if (callee.key === GET_CALLER_CLASS && caller && isPlainCaller(caller) && !compilation.isExact) {
    return compilation.mirrorOf(caller.address);
  }
  const intrinsic = intrinsicFor(compilation, callee);
  const refusal = intrinsic ? undefined : whyNotInline(scope, callee, share);
  const verdict = refusal ?? (intrinsic ? 'intrinsic' : 'inline');
  compilation.inlining.push({ depth: scope.depth, bci: scope.bci, callee: method, verdict });
  if (intrinsic) return intrinsic(scope, values, callee);
  if (refusal !== undefined) return call(scope, graph.int(method.address), signature, values);
  const result = scope.inline(callee, values, share);
  // A box may come from a cache. Once its value is known all the same, it may not be needed.
  const boxed = result && boxedField(callee);
  if (boxed) graph.noteField(loadOf(values[0].type), result, boxed.offset, values[0]);
  return result;
}

/** The Method that a class has at a vtable offset, or under a negated selector. 0 if none yet. */
function selectedIn({ compilation }: Scope, klass: Address, vmindex: number): Address {
  const { i32 } = compilation.arena;
  return vmindex > 0 ? i32[klass + vmindex] : Math.max(0, lookUpSelector(i32, klass, -vmindex));
}

function select(scope: Scope, klass: Node, vmindex: number): Node {
  const { graph } = scope;
  if (vmindex < 0) return lookUp(scope, klass, graph.int(-vmindex));
  return graph.load(Wasm.i32_load, Type.i32, graph.bytesOf(klass), 4 * vmindex);
}

/** A virtual or interface call. */
function dispatch(scope: Scope, vmindex: number, signature: Signature, values: Node[]): Result {
  const { graph, compilation, data, index } = scope;
  const [receiver] = values;
  const klass = compilation.klassOf(receiver);
  if (compilation.task.tier === 1) {
    const counters = data.receiverCounter(index);
    graph.snippet(Kind.effect, Type.none, [graph.int(counters), klass], (site) => {
      const { code } = site;
      // Most calls see one class, which has the first row.
      site.input(1).int(0).load(counters).op(Wasm.i32_eq);
      code.when(
        () => code.increment(counters + 1),
        () => callStub(site, Stub.noteReceiver),
      );
    });
  }
  const known = klass.int ? selectedIn(scope, klass.int, vmindex) : 0;
  if (known) return invoke(scope, compilation.methodAt(known), values);

  const { rows, others } =
    compilation.task.tier === 1 || klass.int ? { rows: [], others: 1 } : data.receiversAt(index);
  const total = rows.reduce((sum, { count }) => sum + count, others);
  const byTarget = new Map<Address, ReceiverRow[]>();
  for (const row of rows) {
    const target = selectedIn(scope, row.klass, vmindex);
    byTarget.set(target, [...(byTarget.get(target) ?? []), row]);
  }
  const guesses = [...byTarget].flatMap(([target, its]) => {
    const count = its.reduce((sum, row) => sum + row.count, byTarget.size === 1 ? others : 0);
    const share = count / total;
    if (target === 0 || !(share >= LEAST_SHARE)) return [];
    const callee = compilation.methodAt(target);
    const isWorthATest =
      share === 1 || intrinsicFor(compilation, callee) || !whyNotInline(scope, callee, share);
    return isWorthATest ? [{ callee, share, klass: its.length === 1 ? its[0].klass : 0 }] : [];
  });
  const isComplete =
    others === 0 && total >= compilation.task.conclusiveCount && guesses.length === byTarget.size;

  // Null has no class, so it fails every test.
  const done: Jump[] = [];
  let method: Node | undefined;
  const selected = (): Node =>
    (method ??= (nullCheck(scope, receiver), select(scope, klass, vmindex)));
  for (const guess of guesses) {
    const differs = graph.not(
      guess.klass
        ? graph.equal(klass, compilation.klassConstant(guess.klass))
        : graph.equal(selected(), graph.int(guess.callee.method.address)),
    );
    const next: Jump[] = [];
    if (isComplete && guess === guesses.at(-1)) {
      graph.check(differs, () => scope.uncommonTrap(Reason.receiver, data.receiverCounter(index)));
    } else graph.branch(differs, next);
    graph.assume(receiver, false, guess.klass);
    graph.goto(done, [invoke(scope, guess.callee, values, guess.share)]);
    if (!graph.bind(next)) break;
  }
  if (graph.isReachable) graph.goto(done, [call(scope, selected(), signature, values)]);
  return graph.bind(done)?.[0];
}

/** Any form that a method handle has had does what its present one does, so a constant's is inlined. */
function invokeBasic(scope: Scope, signature: Signature, values: Node[]): Result {
  const { graph, compilation } = scope;
  const { i32 } = compilation.arena;
  const path = [
    i32[Global.methodHandleForm],
    i32[Global.lambdaFormEntry],
    MemberNameField.vmtarget,
  ];
  const known =
    values[0].object && path.reduce((object, offset) => i32[object + offset], values[0].object);
  const method = path.reduce(
    (object, offset) => graph.loadField(Wasm.i32_load, Type.i32, object, offset),
    values[0],
  );
  if (!known) return call(scope, method, signature, values);
  if (compilation.isExact)
    graph.check(graph.not(graph.equal(method, graph.int(known))), scope.slowPath);
  return invoke(scope, compilation.methodAt(known), values);
}

/** The last argument is a MemberName, which says what to call with the others. */
function linkTo(scope: Scope, kind: MethodKind, linker: Signature, all: Node[]): Result {
  const { graph, compilation, slowPath } = scope;
  const { i32 } = compilation.arena;
  const [member, values] = [all.at(-1)!, all.slice(0, -1)];
  const signature = new Signature(linker.parameters.slice(0, -1), linker.result);
  if (kind !== MethodKind.linkToStatic) nullCheck(scope, values[0]);
  if (member.object) {
    const target = compilation.methodAt(i32[member.object + MemberNameField.vmtarget]);
    const vmindex =
      kind === MethodKind.linkToVirtual ? i32[member.object + MemberNameField.vmindex] : 0;
    if (vmindex === 0) return invoke(scope, target, values);
    const klass = compilation.klassOf(values[0]);
    const known = klass.int ? selectedIn(scope, klass.int, vmindex) : 0;
    if (known) return invoke(scope, compilation.methodAt(known), values);
    const method = select(scope, klass, vmindex);
    graph.check(graph.not(method), slowPath);
    return call(scope, method, signature, values);
  }
  let method = graph.loadFixed(member, MemberNameField.vmtarget);
  if (kind === MethodKind.linkToVirtual) {
    const [bound, klass] = [method, compilation.klassOf(values[0])];
    const vmindex = graph.loadFixed(member, MemberNameField.vmindex);
    const entry = graph.bytesOf(graph.binary(Wasm.i32_add, klass, vmindex));
    const selector = graph.binary(Wasm.i32_sub, graph.int(0), vmindex);
    method = graph.choose(
      graph.binary(Wasm.i32_gt_s, vmindex, 0),
      () => graph.load(Wasm.i32_load, Type.i32, entry, 0),
      () =>
        graph.choose(
          vmindex,
          () => lookUp(scope, klass, selector),
          () => bound,
        ),
    );
    graph.check(graph.not(method), slowPath);
  }
  return call(scope, method, signature, values);
}

/** Calls a Method's compiled code. If it has none, a stand-in leaves with the call yet to be made. */
function call(scope: Scope, method: Node, signature: Signature, values: Node[]): Result {
  const { graph, compilation } = scope;
  const { task, environment } = compilation;
  const isRecursive = task.bcp === 0 && task.tier === 2 && method.int === task.data.method.address;
  const standIn = environment.pendingCallSlot(signature);
  const snippet = (site: Site): void => {
    const { code, fuel } = site;
    const slot = site.temporary(0);
    if (!isRecursive) {
      site
        .input(0)
        .tee(site.temporary(1))
        .field(MethodField.compiledEntry)
        .tee(slot)
        .op(Wasm.i32_eqz);
      code
        .rarely()
        .when(() =>
          code.thread().get(site.temporary(1)).store(ThreadField.callee).int(standIn).set(slot),
        );
    }
    code.get(fuel);
    values.forEach((_, index) => site.input(index + 1));
    if (isRecursive) code.call(code.index);
    else code.get(slot).callSlot(signature.functionType);
    code.tee(fuel).with(Wasm.i32_lt_s, 0).rarely().branchIf(site.exit);
  };
  const exit = new Exit(Reason.unwinding, scope.stateDuringCall());
  const node = graph.snippet(Kind.effect, signature.result, [method, ...values], snippet, exit);
  node.readsInputsOnce = true;
  graph.noteAnyEffect();
  const units = SpillField.values + (signature.parameterWords + 1) * Word.units;
  compilation.argumentUnits = Math.max(compilation.argumentUnits, units);
  return signature.result === Type.none ? undefined : node;
}
