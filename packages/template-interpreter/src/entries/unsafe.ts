import { Card, Global, MethodField, RawAddress } from '@zerospot/arena/constants';
import { MethodKind, Trap } from '@zerospot/interpreter/constants';
import { Address, Condition, Label, r8, rax, rcx, rdx } from '@zerospot/x86-assembler';
import { at, globalField, heapBase, method, sp, stackWord } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { itos, ltos, type TosState, vtos } from '../tos-state.js';
import { type DefineEntry, finish } from './method-entry.js';

/** The receiver, the base and the long offset. */
const LEADING_WORDS = 4;

const byteOffset = rdx;
const PLACE = new Address(heapBase, 0, byteOffset);

/** Works out `PLACE` from the arguments under `valueWords` others. The runtime gets a wild one. */
function locate(masm: InterpreterMacroAssembler, valueWords: number): void {
  const wild = masm.trapEntry(Trap.native);
  masm.movq(byteOffset, stackWord(valueWords));
  masm.movl(rcx, stackWord(valueWords + 2));
  masm.testl(rcx, rcx);
  masm.rarely(Condition.zero, () => {
    masm.subq(byteOffset, globalField(Global.arenaAddress));
    masm.btrq(byteOffset, RawAddress.aliasBit);
  });
  masm.cmpq(byteOffset, 0x7fff_ffff);
  masm.jcc(Condition.above, wild);
  masm.leaq(byteOffset, new Address(byteOffset, 0, rcx, 4));
  masm.cmpq(byteOffset, Card.table);
  masm.jcc(Condition.below, wild);
  masm.movl(rcx, globalField(Global.arenaBytes));
  masm.subl(rcx, 8);
  masm.cmpq(byteOffset, rcx);
  masm.jcc(Condition.above, wild);
}

function markCard(masm: InterpreterMacroAssembler): void {
  masm.shrl(byteOffset, 2);
  masm.markCard(byteOffset);
}

/** The loads, stores and atomics of jdk.internal.misc.Unsafe. */
export function defineUnsafeEntries(define: DefineEntry): void {
  const get = (kind: MethodKind, load: 'movsbl' | 'movswl' | 'movzwl' | 'movl' | 'movq'): void =>
    define(kind, (masm) => {
      locate(masm, 0);
      masm[load](rax, PLACE);
      finish(masm, LEADING_WORDS, load === 'movq' ? ltos : itos);
    });
  get(MethodKind.unsafeGetByte, 'movsbl');
  get(MethodKind.unsafeGetShort, 'movswl');
  get(MethodKind.unsafeGetChar, 'movzwl');
  get(MethodKind.unsafeGetInt, 'movl');
  get(MethodKind.unsafeGetLong, 'movq');
  define(MethodKind.unsafeGetBoolean, (masm) => {
    locate(masm, 0);
    masm.cmpb(PLACE, 0);
    masm.setBoolean(Condition.notEqual, rax);
    finish(masm, LEADING_WORDS, itos);
  });

  const put = (kind: MethodKind, store: 'movb' | 'movw' | 'movl' | 'movq'): void =>
    define(kind, (masm) => {
      const words = store === 'movq' ? 2 : 1;
      locate(masm, words);
      masm.operands.move(words === 2 ? ltos : itos, rax, stackWord(0));
      masm[store](PLACE, rax);
      if (kind === MethodKind.unsafePutReference) markCard(masm);
      masm.movl(rcx, at(method, MethodField.operand));
      masm.imull(rcx, globalField(Global.parallel));
      masm.testl(rcx, rcx);
      masm.rarely(Condition.notZero, () => masm.storeLoadFence());
      finish(masm, LEADING_WORDS + words, vtos);
    });
  put(MethodKind.unsafePutByte, 'movb');
  put(MethodKind.unsafePutShort, 'movw');
  put(MethodKind.unsafePutInt, 'movl');
  put(MethodKind.unsafePutLong, 'movq');
  put(MethodKind.unsafePutReference, 'movl');

  const compareAndSet = (kind: MethodKind, state: TosState): void =>
    define(kind, (masm) =>
      generateCompareAndSet(masm, state, kind === MethodKind.unsafeCompareAndSetReference),
    );
  compareAndSet(MethodKind.unsafeCompareAndSetInt, itos);
  compareAndSet(MethodKind.unsafeCompareAndSetLong, ltos);
  compareAndSet(MethodKind.unsafeCompareAndSetReference, itos);

  define(MethodKind.unsafeFullFence, (masm) => {
    masm.fenceIfParallel();
    masm.addl(sp, at(method, MethodField.parameterUnits));
    masm.dispatchNext();
  });
}

function generateCompareAndSet(
  masm: InterpreterMacroAssembler,
  state: TosState,
  isReference: boolean,
): void {
  const words = state === ltos ? 2 : 1;
  const argumentWords = LEADING_WORDS + 2 * words;
  const [replacement, succeeded] = [rcx, r8];
  const compareAndExchange = (): void =>
    masm[state === ltos ? 'cmpxchgq' : 'cmpxchgl'](PLACE, replacement);

  locate(masm, 2 * words);
  masm.testb(byteOffset, words * 4 - 1);
  masm.jcc(Condition.notZero, masm.trapEntry(Trap.native));
  masm.operands.move(state, replacement, stackWord(0));
  masm.operands.move(state, rax, stackWord(words));

  const exchanged = new Label();
  const atomically = masm.slowPath(() => {
    masm.lock();
    compareAndExchange();
    masm.jmp(exchanged);
  });
  masm.testParallel();
  masm.jcc(Condition.notEqual, atomically);
  compareAndExchange();
  masm.bind(exchanged);
  masm.setBoolean(Condition.equal, succeeded);
  if (isReference) markCard(masm);

  masm.cmpl(at(method, MethodField.operand), 0);
  masm.jcc(
    Condition.notEqual,
    masm.slowPath(() => finish(masm, argumentWords, state)),
  );
  masm.movl(rax, succeeded);
  finish(masm, argumentWords, itos);
}
