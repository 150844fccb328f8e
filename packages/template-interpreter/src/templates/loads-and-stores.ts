import { Bytecode } from '@zerospot/interpreter/constants';
import { Address, rax, rcx, rdx } from '@zerospot/x86-assembler';
import { at, locals } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { tosRegister } from '../operand-cache.js';
import type { Define } from '../template.js';
import { dtos, ftos, itos, ltos, type TosState, vtos } from '../tos-state.js';

const LOCAL = new Address(locals, 0, rcx, 4);

/** The local variable that the instruction names. Uses rcx. */
export function local(masm: InterpreterMacroAssembler): Address {
  masm.movslq(rcx, masm.operandB);
  return LOCAL;
}

function pointedAt(masm: InterpreterMacroAssembler): Address {
  masm.movl(rcx, masm.operandB);
  return at(rcx);
}

const immediate = (masm: InterpreterMacroAssembler): Address => masm.operandB;

/** Constants and local variables. */
export function defineLoadsAndStores(define: Define): void {
  // These are so short and so frequent that each TosState gets a copy, which saves a jump.
  const load = (bytecode: Bytecode | Bytecode[], state: TosState, source: typeof local): void =>
    define(bytecode, 'any', state, (masm) => {
      masm.operands.transition(vtos);
      masm.operands.move(state, tosRegister(state), source(masm));
    });
  const store = (bytecode: Bytecode | Bytecode[], state: TosState): void =>
    define(bytecode, state, vtos, (masm) =>
      masm.operands.move(state, local(masm), tosRegister(state)),
    );

  define(Bytecode.nop, vtos, vtos, () => {});
  load([Bytecode.iconst, Bytecode.aconst_null], itos, immediate);
  load(Bytecode.fconst, ftos, immediate);
  load(Bytecode.lconst_wide, ltos, pointedAt);
  load(Bytecode.dconst, dtos, pointedAt);
  define(Bytecode.lconst, 'any', ltos, (masm) => {
    masm.operands.transition(vtos);
    masm.movslq(rax, masm.operandB);
  });

  load([Bytecode.iload, Bytecode.aload], itos, local);
  load(Bytecode.lload, ltos, local);
  load(Bytecode.fload, ftos, local);
  load(Bytecode.dload, dtos, local);
  store([Bytecode.istore, Bytecode.astore], itos);
  store(Bytecode.lstore, ltos);
  store(Bytecode.fstore, ftos);
  store(Bytecode.dstore, dtos);

  // It leaves the stack alone, so whatever is cached stays cached.
  define(Bytecode.iinc, 'any', 'any', (masm) => {
    masm.movswl(rdx, masm.operandA);
    masm.addl(local(masm), rdx);
  });
}
