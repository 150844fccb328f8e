import { ArrayField, ObjectField, StringField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  Address,
  Condition,
  r8,
  r9,
  r10,
  rax,
  rcx,
  rdx,
  type Register,
} from '@zerospot/x86-assembler';
import { at, stackWord } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { itos } from '../tos-state.js';
import { copyBytes, source, target } from './arraycopy.js';
import { type DefineEntry, finish } from './method-entry.js';
import {
  answering,
  fallback,
  fallBackIf,
  findMismatch,
  forEachIndex,
  pointAtRange,
} from './text.js';

/** Loads the bytes of a String or builder, and its coder into ecx. */
function loadValue(masm: InterpreterMacroAssembler, value: Register, text: Register): void {
  masm.movzbl(rcx, at(text, StringField.coder));
  masm.movl(value, at(text, StringField.value));
  masm.jumpIfZero(value, fallback(masm));
  masm.cmpl(rcx, 1);
  fallBackIf(masm, Condition.above);
}

/** Loads the bytes of one that must be Latin-1. Null has none. */
function loadLatin1(masm: InterpreterMacroAssembler, value: Register, text: Register): void {
  masm.cmpb(at(text, StringField.coder), 0);
  fallBackIf(masm, Condition.notEqual);
  masm.movl(value, at(text, StringField.value));
  masm.jumpIfZero(value, fallback(masm));
}

/** Loads the machine address and the length of the Latin-1 String that is argument `depth`. */
function loadArgument(
  masm: InterpreterMacroAssembler,
  depth: number,
  bytes: Register,
  length: Register,
): void {
  masm.movl(bytes, stackWord(depth));
  loadLatin1(masm, bytes, bytes);
  masm.movl(length, at(bytes, ArrayField.length));
  masm.leaq(bytes, at(bytes, ArrayField.elements));
}

/** Methods of String and of the builders. */
export function defineStringEntries(define: DefineEntry): void {
  define(MethodKind.stringLength, (masm) => {
    masm.movl(rax, stackWord(0));
    loadValue(masm, rax, rax);
    masm.movl(rax, at(rax, ArrayField.length));
    masm.shrl(rax);
    finish(masm, 1, itos);
  });

  define(MethodKind.stringCharAt, (masm) => {
    const [value, index] = [r8, rdx];
    masm.movl(value, stackWord(1));
    masm.movl(index, stackWord(0));
    loadValue(masm, value, value);
    masm.movl(rax, at(value, ArrayField.length));
    masm.shrl(rax);
    masm.cmpl(index, rax);
    fallBackIf(masm, Condition.aboveEqual);
    masm.leaq(value, at(value, ArrayField.elements));
    masm.movzbl(rax, new Address(value, 0, index));
    masm.testl(rcx, rcx);
    masm.rarely(Condition.notZero, () => masm.movzwl(rax, new Address(value, 0, index, 2)));
    finish(masm, 2, itos);
  });

  define(MethodKind.stringEquals, generateEquals);

  define(MethodKind.stringHashCode, (masm) => {
    const [self, bytes, length] = [r8, r9, r10];
    masm.movl(self, stackWord(0));
    masm.movl(rax, at(self, StringField.hash));
    masm.testl(rax, rax);
    masm.rarely(Condition.zero, () => {
      loadArgument(masm, 0, bytes, length);
      forEachIndex(masm, length, () => {
        masm.movzbl(rdx, new Address(bytes, 0, rcx));
        masm.subl(rdx, rax);
        masm.shll(rax, 5);
        masm.addl(rax, rdx);
      });
      masm.movl(at(self, StringField.hash), rax);
    });
    finish(masm, 1, itos);
  });

  define(MethodKind.stringStartsWith, (masm) => {
    const [bytes, prefix, length] = [r8, r9, r10];
    loadArgument(masm, 1, prefix, length);
    masm.movl(bytes, stackWord(2));
    loadLatin1(masm, bytes, bytes);
    masm.movl(rdx, stackWord(0));
    pointAtRange(masm, bytes, rdx, length);
    findMismatch(masm, bytes, prefix, length, answering(masm, 3, 1));
    masm.xorl(rax, rax);
    finish(masm, 3, itos);
  });

  const builder = r10;
  const makeRoom = (masm: InterpreterMacroAssembler): void => {
    masm.movl(builder, stackWord(1));
    loadLatin1(masm, target, builder);
    masm.movl(rdx, at(builder, StringField.count));
    pointAtRange(masm, target, rdx, rax);
    masm.addl(rdx, rax);
    masm.movl(at(builder, StringField.count), rdx);
  };
  const returnBuilder = (masm: InterpreterMacroAssembler): void => {
    masm.movl(rax, builder);
    finish(masm, 2, itos);
  };

  define(MethodKind.builderAppendChar, (masm) => {
    masm.movl(source, stackWord(0));
    masm.cmpl(source, 0xff);
    fallBackIf(masm, Condition.above);
    masm.movl(rax, 1);
    makeRoom(masm);
    masm.movb(new Address(target), source);
    returnBuilder(masm);
  });

  define(MethodKind.builderAppendString, (masm) => {
    const done = masm.slowPath(() => returnBuilder(masm));
    loadArgument(masm, 0, source, rax);
    makeRoom(masm);
    masm.jumpIfZero(rax, done);
    copyBytes(masm, rax, done);
  });
}

function generateEquals(masm: InterpreterMacroAssembler): void {
  const [self, other, value, length] = [r8, r9, r10, rdx];
  const [equal, different] = [answering(masm, 2, 1), answering(masm, 2, 0)];
  masm.movl(self, stackWord(1));
  masm.movl(other, stackWord(0));
  loadValue(masm, value, self);
  masm.cmpl(self, other);
  masm.jcc(Condition.equal, equal);
  // String is final, and null has no class.
  masm.movl(rax, at(other, ObjectField.klass));
  masm.cmpl(rax, at(self, ObjectField.klass));
  masm.jcc(Condition.notEqual, different);
  masm.movzbl(rax, at(other, StringField.coder));
  masm.cmpl(rax, rcx);
  masm.jcc(Condition.notEqual, different);
  masm.movl(other, at(other, StringField.value));
  masm.jumpIfZero(other, fallback(masm));
  masm.movl(length, at(value, ArrayField.length));
  masm.cmpl(length, at(other, ArrayField.length));
  masm.jcc(Condition.notEqual, different);
  for (const array of [value, other]) masm.leaq(array, at(array, ArrayField.elements));
  findMismatch(masm, value, other, length, equal);
  masm.jmp(different);
}
