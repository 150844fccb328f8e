import { ArrayField, KlassField, ObjectField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  Address,
  Condition,
  Label,
  r8,
  r9,
  r10,
  r11,
  rax,
  rcx,
  rdx,
  type Register,
} from '@zerospot/x86-assembler';
import { at, stackWord } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { itos, vtos } from '../tos-state.js';
import { type DefineEntry, finish } from './method-entry.js';
import {
  answering,
  fallback,
  fallBackIf,
  findMismatch,
  forEachIndex,
  pointAtRange,
} from './text.js';

/** Loads the arguments from the first on, but for those that have no register here. */
function loadArguments(masm: InterpreterMacroAssembler, ...places: (Register | undefined)[]): void {
  places.forEach((place, index) => place && masm.movl(place, stackWord(places.length - 1 - index)));
}

/** As `pointAtRange`, for characters in a char[] or in a byte[]. Uses rax too. */
function pointAtChars(
  masm: InterpreterMacroAssembler,
  array: Register,
  start: Register,
  count: Register,
): void {
  masm.jumpIfZero(array, fallback(masm));
  masm.movl(rcx, at(array, ObjectField.klass));
  masm.movl(rcx, at(rcx, KlassField.elementShift));
  masm.movl(rax, at(array, ArrayField.length));
  masm.shll(rax);
  masm.shrl(rax, 1);
  masm.subq(rax, start);
  masm.cmpq(count, rax);
  fallBackIf(masm, Condition.greater);
  masm.leaq(array, at(array, ArrayField.elements));
  masm.leaq(array, new Address(array, 0, start, 2));
}

/** Static methods of StringLatin1, StringUTF16 and StringCoding. */
export function defineTextArrayEntries(define: DefineEntry): void {
  define(MethodKind.latin1IndexOfChar, (masm) => generateIndexOfChar(masm, 1));
  define(MethodKind.latin1IndexOfCharBefore, (masm) => generateIndexOfChar(masm, 1, true));
  define(MethodKind.latin1LastIndexOfChar, (masm) => generateIndexOfChar(masm, -1));
  define(MethodKind.latin1IndexOf, generateIndexOf);

  define(MethodKind.latin1CompareTo, (masm) => {
    const [one, other, count, otherCount] = [r8, r9, r10, rdx];
    loadArguments(masm, one, other, count, otherCount);
    pointAtRange(masm, one, undefined, count);
    pointAtRange(masm, other, undefined, otherCount);
    masm.cmpl(count, otherCount);
    masm.cmovl(Condition.above, count, otherCount);
    const byLength = masm.slowPath(() => {
      masm.movl(rax, stackWord(1));
      masm.subl(rax, otherCount);
      finish(masm, 4, itos);
    });
    findMismatch(masm, one, other, count, byLength);
    masm.movzbl(rax, new Address(one, 0, rcx));
    masm.movzbl(rdx, new Address(other, 0, rcx));
    masm.subl(rax, rdx);
    finish(masm, 4, itos);
  });

  const [source, target, count] = [r8, r9, r10];
  const locateCopy = (
    masm: InterpreterMacroAssembler,
    inSource: typeof pointAtChars,
    inTarget: typeof pointAtChars,
  ): void => {
    loadArguments(masm, source, rdx, target, undefined, count);
    inSource(masm, source, rdx, count);
    masm.movl(rdx, stackWord(1));
    inTarget(masm, target, rdx, count);
  };

  define(MethodKind.latin1Inflate, (masm) => {
    locateCopy(masm, pointAtRange, pointAtChars);
    forEachIndex(masm, count, () => {
      masm.movzbl(rax, new Address(source, 0, rcx));
      masm.movw(new Address(target, 0, rcx, 2), rax);
    });
    finish(masm, 5, vtos);
  });

  define(MethodKind.utf16Compress, (masm) => {
    locateCopy(masm, pointAtChars, pointAtRange);
    forEachIndex(masm, count, () => {
      masm.movzwl(rax, new Address(source, 0, rcx, 2));
      masm.cmpl(rax, 0xff);
      fallBackIf(masm, Condition.above);
      masm.movb(new Address(target, 0, rcx), rax);
    });
    masm.movl(rax, count);
    finish(masm, 5, itos);
  });

  /** Goes to `found` with the index of the first negative byte in ecx. */
  const findNegative = (masm: InterpreterMacroAssembler, found: Label): void => {
    loadArguments(masm, source, rdx, count);
    pointAtRange(masm, source, rdx, count);
    forEachIndex(masm, count, () => {
      masm.cmpb(new Address(source, 0, rcx), 0);
      masm.jcc(Condition.less, found);
    });
  };
  define(MethodKind.hasNegatives, (masm) => {
    findNegative(masm, answering(masm, 3, 1));
    masm.xorl(rax, rax);
    finish(masm, 3, itos);
  });
  define(MethodKind.countPositives, (masm) => {
    const found = new Label();
    findNegative(masm, found);
    masm.movl(rcx, count);
    masm.bind(found);
    masm.movl(rax, rcx);
    finish(masm, 3, itos);
  });

  const character = (masm: InterpreterMacroAssembler, ...rest: Register[]): Address => {
    loadArguments(masm, source, rdx, ...rest);
    masm.movl(rcx, at(source, ArrayField.length));
    masm.shrl(rcx, 1);
    masm.cmpl(rdx, rcx);
    fallBackIf(masm, Condition.aboveEqual);
    masm.leaq(source, at(source, ArrayField.elements));
    return new Address(source, 0, rdx, 2);
  };
  define(MethodKind.utf16GetChar, (masm) => {
    masm.movzwl(rax, character(masm));
    finish(masm, 2, itos);
  });
  define(MethodKind.utf16PutChar, (masm) => {
    masm.movw(character(masm, rax), rax);
    finish(masm, 3, vtos);
  });
}

function generateIndexOfChar(masm: InterpreterMacroAssembler, step: 1 | -1, hasEnd = false): void {
  const [bytes, wanted, index, length] = [r8, r9, rax, rdx];
  const parameters = hasEnd ? [bytes, wanted, index, length] : [bytes, wanted, index];
  const absent = answering(masm, parameters.length, -1);
  loadArguments(masm, ...parameters);
  masm.jumpIfZero(bytes, fallback(masm));
  masm.cmpl(wanted, 0xff);
  fallBackIf(masm, Condition.above);
  if (hasEnd) {
    masm.cmpl(length, at(bytes, ArrayField.length));
    fallBackIf(masm, Condition.above);
  } else {
    masm.movl(length, at(bytes, ArrayField.length));
  }
  masm.cmpl(index, step > 0 ? -(2 ** 31) : length);
  fallBackIf(masm, Condition.aboveEqual);
  masm.leaq(bytes, at(bytes, ArrayField.elements));
  masm.subl(index, step);
  const next = masm.here();
  masm.addl(index, step);
  masm.cmpl(index, length);
  masm.jcc(Condition.aboveEqual, absent);
  masm.movzbl(rcx, new Address(bytes, 0, index));
  masm.cmpl(rcx, wanted);
  masm.jcc(Condition.notEqual, next);
  finish(masm, parameters.length, itos);
}

function generateIndexOf(masm: InterpreterMacroAssembler): void {
  const [place, last, part, count, start] = [r8, rdx, r9, r10, r11];
  const found = new Label();
  loadArguments(masm, place, last, part, count, rax);
  pointAtRange(masm, place, undefined, last);
  pointAtRange(masm, part, undefined, count);
  masm.jumpIfZero(count, fallback(masm));
  masm.testl(rax, rax);
  fallBackIf(masm, Condition.negative);
  masm.movq(start, place);
  masm.subq(last, count);
  masm.addq(last, start);
  masm.leaq(place, new Address(start, -1, rax));

  const reload = masm.here();
  masm.movzbl(rcx, new Address(part));
  const next = masm.here();
  masm.addq(place, 1);
  masm.cmpq(place, last);
  masm.jcc(Condition.above, answering(masm, 5, -1));
  masm.movzbl(rax, new Address(place));
  masm.cmpl(rax, rcx);
  masm.jcc(Condition.notEqual, next);
  findMismatch(masm, place, part, count, found);
  masm.jmp(reload);

  masm.bind(found);
  masm.movq(rax, place);
  masm.subq(rax, start);
  finish(masm, 5, itos);
}
