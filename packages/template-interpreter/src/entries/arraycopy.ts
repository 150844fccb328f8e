import { ArrayField, Card, KlassField, KlassFlag, ObjectField } from '@zerospot/arena/constants';
import { Arraycopy } from '@zerospot/interpreter/constants';
import {
  Address,
  Condition,
  Label,
  r10,
  r11,
  r8,
  r9,
  rax,
  rcx,
  rdx,
  type Register,
  xmm0,
  xmm1,
  xmm2,
  xmm3,
} from '@zerospot/x86-assembler';
import { at, heapBase, secondTrapArgument, stackWord, trapArgument } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { vtos } from '../tos-state.js';
import { finish } from './method-entry.js';
import { setMethodAside } from './objects.js';

/** The depths on the stack of System.arraycopy's arguments. */
const enum Argument {
  length,
  targetPosition,
  target,
  sourcePosition,
  source,
  count,
}

/** Where `copyBytes` takes its machine addresses. */
export const [source, target] = [r8, r9];

export function generateArraycopy(masm: InterpreterMacroAssembler): void {
  const failed = setMethodAside(masm);
  const done = masm.slowPath(() => finish(masm, Argument.count, vtos));
  const length = rax;
  masm.movl(source, stackWord(Argument.source));
  masm.movl(target, stackWord(Argument.target));
  masm.movl(length, stackWord(Argument.length));
  masm.cmpl(length, Arraycopy.longest);
  masm.jcc(Condition.above, failed);
  checkClasses(masm, failed);

  // Neither summand is negative, so the unsigned sum is exact.
  const checkRange = (array: Register, position: Argument): void => {
    masm.movl(rcx, stackWord(position));
    masm.testl(rcx, rcx);
    masm.jcc(Condition.negative, failed);
    masm.addl(rcx, length);
    masm.cmpl(rcx, at(array, ArrayField.length));
    masm.jcc(Condition.above, failed);
  };
  checkRange(source, Argument.sourcePosition);
  checkRange(target, Argument.targetPosition);
  masm.jumpIfZero(length, done);

  // No collection starts while a thread runs bytecode, so the cards may be marked first.
  const klass = r10;
  masm.movl(klass, at(target, ObjectField.klass));
  masm.testl(at(klass, KlassField.flags), KlassFlag.objectArray);
  masm.rarely(Condition.notZero, () => markCards(masm, length));

  masm.movl(rcx, at(klass, KlassField.elementShift));
  const pointAt = (array: Register, position: Argument): void => {
    masm.movl(rdx, stackWord(position));
    masm.shlq(rdx);
    masm.leaq(array, at(array, ArrayField.elements));
    masm.addq(array, rdx);
  };
  pointAt(source, Argument.sourcePosition);
  pointAt(target, Argument.targetPosition);
  masm.shlq(length);
  copyBytes(masm, length, done);
}

/** Both must be arrays, of one class or with assignable element classes. Null has no class. */
function checkClasses(masm: InterpreterMacroAssembler, failed: Label): void {
  const [sourceKlass, targetKlass] = [trapArgument, secondTrapArgument];
  masm.movl(sourceKlass, at(source, ObjectField.klass));
  masm.movl(targetKlass, at(target, ObjectField.klass));
  masm.testl(at(sourceKlass, KlassField.flags), KlassFlag.array);
  masm.jcc(Condition.zero, failed);
  masm.cmpl(sourceKlass, targetKlass);
  masm.rarely(Condition.notEqual, () => {
    for (const klass of [sourceKlass, targetKlass]) {
      masm.testl(at(klass, KlassField.flags), KlassFlag.objectArray);
      masm.jcc(Condition.zero, failed);
      masm.movl(klass, at(klass, KlassField.elementKlass));
    }
    masm.checkSubtype(failed);
    masm.jcc(Condition.notEqual, failed);
  });
}

function markCards(masm: InterpreterMacroAssembler, length: Register): void {
  const [card, last] = [rcx, rdx];
  masm.leal(card, new Address(target, ArrayField.elements));
  masm.addl(card, stackWord(Argument.targetPosition));
  masm.leal(last, new Address(card, -1, length));
  masm.shrl(card, Card.shift);
  masm.shrl(last, Card.shift);
  const next = masm.here();
  masm.movb(new Address(heapBase, Card.table, card), Card.dirty);
  masm.addl(card, 1);
  masm.cmpl(card, last);
  masm.jcc(Condition.belowEqual, next);
}

/**
 * A memmove of at least one byte. Each access is at least as wide as an element and starts at one,
 * so no element is torn. Both ends are loaded before anything is stored, which handles overlap and
 * leaves no odd bytes over.
 */
export function copyBytes(masm: InterpreterMacroAssembler, bytes: Register, done: Label): void {
  const head = (base: Register, offset = 0): Address => new Address(base, offset);
  const tail = (base: Register, offset: number): Address => new Address(base, -offset, bytes);
  const sizeClass = (width: number, copyEnds: () => void): void => {
    const shorter = new Label();
    masm.cmpq(bytes, width);
    masm.jcc(Condition.below, shorter);
    copyEnds();
    masm.jmp(done);
    masm.bind(shorter);
  };
  const scalar = (
    width: number,
    load: 'movq' | 'movl' | 'movzwl',
    store: 'movq' | 'movl' | 'movw',
  ) =>
    sizeClass(width, () => {
      masm[load](rcx, head(source));
      masm[load](rdx, tail(source, width));
      masm[store](head(target), rcx);
      masm[store](tail(target, width), rdx);
    });

  masm.cmpq(bytes, 32);
  masm.jcc(
    Condition.above,
    masm.slowPath(() => copyBlocks(masm, bytes, done)),
  );
  sizeClass(16, () => {
    masm.movups(xmm0, head(source));
    masm.movups(xmm1, tail(source, 16));
    masm.movups(head(target), xmm0);
    masm.movups(tail(target, 16), xmm1);
  });
  scalar(8, 'movq', 'movq');
  scalar(4, 'movl', 'movl');
  scalar(2, 'movzwl', 'movw');
  masm.movzbl(rcx, head(source));
  masm.movb(head(target), rcx);
  masm.jmp(done);
}

/** Copies more than 32 bytes, 32 at a time, in the direction that overlap allows. */
function copyBlocks(masm: InterpreterMacroAssembler, bytes: Register, done: Label): void {
  const [offset, finalOffset] = [rcx, r11];
  const load = (low: typeof xmm0, high: typeof xmm0, index: Register): void => {
    masm.movups(low, new Address(source, 0, index));
    masm.movups(high, new Address(source, 16, index));
  };
  const store = (low: typeof xmm0, high: typeof xmm0, index: Register): void => {
    masm.movups(new Address(target, 0, index), low);
    masm.movups(new Address(target, 16, index), high);
  };
  const loop = (step: number, goesOn: Condition): void => {
    load(xmm2, xmm3, finalOffset);
    const next = masm.here();
    load(xmm0, xmm1, offset);
    store(xmm0, xmm1, offset);
    masm.addq(offset, step);
    masm.cmpq(offset, finalOffset);
    masm.jcc(goesOn, next);
    store(xmm2, xmm3, finalOffset);
    masm.jmp(done);
  };

  const backwards = new Label();
  masm.movq(rdx, target);
  masm.subq(rdx, source);
  masm.cmpq(rdx, bytes);
  masm.jcc(Condition.below, backwards);
  masm.xorl(offset, offset);
  masm.leaq(finalOffset, new Address(bytes, -32));
  loop(32, Condition.less);

  masm.bind(backwards);
  masm.leaq(offset, new Address(bytes, -32));
  masm.xorl(finalOffset, finalOffset);
  loop(-32, Condition.greater);
}
