import { ArrayField, KlassField, ObjectField } from '@zerospot/arena/constants';
import { Bytecode, Trap } from '@zerospot/interpreter/constants';
import {
  Address,
  Condition,
  Label,
  r8,
  r9,
  r11,
  rax,
  rcx,
  rdx,
  type Register,
  type Scale,
} from '@zerospot/x86-assembler';
import { at, heapBase, secondTrapArgument, trapArgument } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { tosRegister } from '../operand-cache.js';
import type { Define } from '../template.js';
import { dtos, ftos, isWide, itos, ltos, type TosState, vtos } from '../tos-state.js';

/**
 * Checks an access and returns the element. Uses rcx for the array's machine address.
 *
 * Null reads as an array of length 0, so one unsigned comparison is all the checks.
 */
function element(
  masm: InterpreterMacroAssembler,
  array: Register,
  index: Register,
  scale: Scale,
): Address {
  const nullPointer = masm.throwing(Trap.nullPointer);
  const outOfBounds = masm.throwing(Trap.indexOutOfBounds);
  const failed = masm.sharedPath(`bounds ${index.name}+${masm.bcpOffset}`, () => {
    masm.cmpq(rcx, heapBase);
    masm.jcc(Condition.equal, nullPointer);
    masm.movl(trapArgument, index);
    masm.movl(secondTrapArgument, new Address(rcx, ArrayField.length * 4));
    masm.jmp(outOfBounds);
  });
  masm.leaq(rcx, at(array));
  masm.cmpl(index, new Address(rcx, ArrayField.length * 4));
  masm.jcc(Condition.aboveEqual, failed);
  return new Address(rcx, ArrayField.elements * 4, index, scale);
}

function loadedElement(masm: InterpreterMacroAssembler, scale: Scale): Address {
  return element(masm, masm.operands.pop(itos, rdx), rax, scale);
}

function storedElement(masm: InterpreterMacroAssembler, scale: Scale): Address {
  const index = masm.operands.pop(itos, rdx);
  return element(masm, masm.operands.pop(itos, r11), index, scale);
}

/**
 * Allocates an array whose length is in eax, with log2 of an element's size in ecx, and leaves it
 * in r11 with its class yet to be set. Uses rdx.
 */
export function allocateArray(masm: InterpreterMacroAssembler, full: Label): void {
  const size = rdx;
  masm.movl(size, rax);
  masm.shlq(size);
  masm.addq(size, ArrayField.elements * 4 + 7);
  masm.shrq(size, 3);
  masm.addq(size, size);
  masm.tlabAllocate(r11, size, full);
  masm.movl(at(r11, ArrayField.length), rax);
}

export function defineArrays(define: Define): void {
  const whole = (load: Bytecode | Bytecode[], store: Bytecode, state: TosState): void => {
    const scale = isWide(state) ? 8 : 4;
    define(load, itos, state, (masm) =>
      masm.operands.move(state, tosRegister(state), loadedElement(masm, scale)),
    );
    define(store, state, vtos, (masm) =>
      masm.operands.move(state, storedElement(masm, scale), tosRegister(state)),
    );
  };
  whole([Bytecode.iaload, Bytecode.aaload], Bytecode.iastore, itos);
  whole(Bytecode.laload, Bytecode.lastore, ltos);
  whole(Bytecode.faload, Bytecode.fastore, ftos);
  whole(Bytecode.daload, Bytecode.dastore, dtos);

  define(Bytecode.baload, itos, itos, (masm) => masm.movsbl(rax, loadedElement(masm, 1)));
  define(Bytecode.caload, itos, itos, (masm) => masm.movzwl(rax, loadedElement(masm, 2)));
  define(Bytecode.saload, itos, itos, (masm) => masm.movswl(rax, loadedElement(masm, 2)));
  define([Bytecode.castore, Bytecode.sastore], itos, vtos, (masm) =>
    masm.movw(storedElement(masm, 2), rax),
  );

  // boolean[] and byte[] share this instruction, and the first keeps only one bit.
  define(Bytecode.bastore, itos, vtos, (masm) => {
    const place = storedElement(masm, 1);
    masm.movl(r11, new Address(rcx, ObjectField.klass * 4));
    masm.andl(rax, at(r11, KlassField.byteMask));
    masm.movb(place, rax);
  });

  define(Bytecode.aastore, itos, vtos, (masm) => {
    const [index, array] = [r9, r8];
    const assignable = new Label();
    masm.operands.flush();
    const miss = masm.unchanged(Trap.selectorMiss);
    masm.operands.popInto(itos, index);
    masm.operands.popInto(itos, array);
    element(masm, array, index, 4);
    masm.jumpIfZero(rax, assignable);
    masm.movl(secondTrapArgument, at(array, ObjectField.klass));
    masm.movl(secondTrapArgument, at(secondTrapArgument, KlassField.elementKlass));
    masm.movl(trapArgument, at(rax, ObjectField.klass));
    masm.checkSubtype(miss);
    masm.jcc(Condition.notEqual, masm.throwing(Trap.arrayStore));

    masm.bind(assignable);
    masm.leal(rcx, new Address(array, ArrayField.elements, index));
    masm.movl(at(rcx), rax);
    masm.markCard(rcx);
  });

  define(Bytecode.arraylength, itos, itos, (masm) => {
    masm.nullCheck(rax);
    masm.movl(rax, at(rax, ArrayField.length));
  });

  define(Bytecode.fast_newarray, itos, itos, (masm) => {
    masm.movl(trapArgument, rax);
    masm.testl(rax, rax);
    masm.jcc(Condition.negative, masm.throwing(Trap.negativeArraySize));
    masm.movzwl(rcx, masm.operandA);
    allocateArray(masm, masm.unchanged(Trap.allocate));
    masm.movl(rcx, masm.operandB);
    masm.movl(at(r11, ObjectField.klass), rcx);
    masm.movl(rax, r11);
  });

  define(Bytecode.fast_multianewarray, vtos, 'jumps', (masm) => {
    masm.synchronize();
    masm.jmp(masm.trapEntry(Trap.multianewarray));
  });
}
