/** What the entries on Strings and on their arrays share. They leave `method` alone until sure. */
import { ArrayField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import { Address, Condition, Label, rax, rcx, type Register } from '@zerospot/x86-assembler';
import { at } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { itos } from '../tos-state.js';
import { jumpToEntry } from './frames.js';
import { finish } from './method-entry.js';

/** Code that runs the method by its bytecodes after all. */
export function fallback(masm: InterpreterMacroAssembler): Label {
  return masm.sharedPath('run the bytecodes', () => {
    masm.movl(rcx, MethodKind.zerolocals);
    jumpToEntry(masm);
  });
}

export function fallBackIf(masm: InterpreterMacroAssembler, condition: Condition): void {
  masm.jcc(condition, fallback(masm));
}

/** Code that replaces the arguments with a constant. */
export function answering(masm: InterpreterMacroAssembler, words: number, value: number): Label {
  return masm.slowPath(() => {
    masm.movl(rax, value);
    finish(masm, words, itos);
  });
}

/**
 * Falls back unless the array has `count` elements from `start` on, and then makes its register the
 * machine address of the first of them. Both numbers are zero-extended, so a negative one is huge.
 * Uses rcx.
 */
export function pointAtRange(
  masm: InterpreterMacroAssembler,
  array: Register,
  start: Register | undefined,
  count: Register,
): void {
  masm.jumpIfZero(array, fallback(masm));
  masm.movl(rcx, at(array, ArrayField.length));
  if (start) masm.subq(rcx, start);
  masm.cmpq(count, rcx);
  fallBackIf(masm, Condition.greater);
  masm.leaq(array, at(array, ArrayField.elements));
  if (start) masm.addq(array, start);
}

/**
 * Compares `count` bytes, eight at a time. Goes to `same` if all are equal, and otherwise leaves
 * the index of the first that differs in ecx. It may read past them, but not past the arena, which
 * does not end with the heap. Uses rax.
 */
export function findMismatch(
  masm: InterpreterMacroAssembler,
  one: Register,
  other: Register,
  count: Register,
  same: Label,
): void {
  masm.movl(rcx, -8);
  const next = masm.here();
  masm.addl(rcx, 8);
  masm.cmpl(rcx, count);
  masm.jcc(Condition.aboveEqual, same);
  masm.movq(rax, new Address(one, 0, rcx));
  masm.xorq(rax, new Address(other, 0, rcx));
  masm.jcc(Condition.zero, next);
  masm.bsfq(rax, rax);
  masm.shrl(rax, 3);
  masm.addl(rcx, rax);
  masm.cmpl(rcx, count);
  masm.jcc(Condition.aboveEqual, same);
}

/** Runs `body` with ecx from 0 up to `count`. */
export function forEachIndex(
  masm: InterpreterMacroAssembler,
  count: Register,
  body: () => void,
): void {
  const done = new Label();
  masm.xorl(rcx, rcx);
  masm.jumpIfZero(count, done);
  const next = masm.here();
  body();
  masm.addl(rcx, 1);
  masm.cmpl(rcx, count);
  masm.jcc(Condition.below, next);
  masm.bind(done);
}
