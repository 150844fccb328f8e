import { Bytecode } from '@zerospot/interpreter/constants';
import { r11, rax, rcx, rdx } from '@zerospot/x86-assembler';
import { Word } from '@zerospot/zero-stack/constants';
import { at, sp, stackWord } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { tosRegister } from '../operand-cache.js';
import type { Define } from '../template.js';
import { isWide, itos, vtos } from '../tos-state.js';

/**
 * Copies the top `copied` words beneath the `skipped` words under them, whatever their types.
 *
 * A load stalls if it is wider than the store that it reads, so each word moves at the width that
 * it most likely has: a pair on top is a long or double, and what lies under it is ints.
 */
function insertCopy(masm: InterpreterMacroAssembler, copied: 1 | 2, skipped: number): void {
  const moveWord = (to: number, from: number, isWhole: boolean): void => {
    if (isWhole) {
      masm.movq(rcx, stackWord(from));
      masm.movq(stackWord(to), rcx);
      return;
    }
    for (let unit = 0; unit < Word.units; unit++) {
      masm.movl(rcx, at(sp, from * Word.units + unit));
      masm.movl(at(sp, to * Word.units + unit), rcx);
    }
  };
  masm.operands.flush();
  masm.subl(sp, copied * Word.units);
  for (let word = 0; word < copied; word++) moveWord(word, word + copied, copied === 2);
  if (skipped === 0) return;
  for (let word = copied; word < copied + skipped; word++) moveWord(word, word + copied, false);
  for (let word = 0; word < copied; word++) moveWord(word + copied + skipped, word, copied === 2);
}

/** The untyped stack instructions. Where a value is cached, its TosState tells its size. */
export function defineStackShuffles(define: Define): void {
  define(Bytecode.pop, itos, vtos, () => {});

  define(Bytecode.pop2, 'any', vtos, (masm) => {
    const { top } = masm.operands;
    if (isWide(top)) return;
    masm.operands.flush();
    masm.addl(sp, (top === vtos ? 2 : 1) * Word.units);
  });

  define(Bytecode.dup, itos, itos, ({ operands }) => operands.push(itos, rax));

  define(Bytecode.dup_x1, itos, itos, ({ operands }) => {
    operands.popInto(itos, rdx);
    operands.push(itos, rax);
    operands.push(itos, rdx);
  });

  define(Bytecode.swap, itos, itos, (masm) => {
    masm.operands.popInto(itos, rdx);
    masm.operands.push(itos, rax);
    masm.movl(rax, rdx);
  });

  define(Bytecode.dup2, 'any', 'any', (masm) => {
    const { operands } = masm;
    const { top } = operands;
    if (top === vtos) return insertCopy(masm, 2, 0);
    if (isWide(top)) return operands.push(top, tosRegister(top));
    operands.popInto(itos, r11);
    operands.push(itos, r11);
    operands.push(top, tosRegister(top));
    operands.push(itos, r11);
  });

  define(Bytecode.dup_x2, vtos, vtos, (masm) => insertCopy(masm, 1, 2));
  define(Bytecode.dup2_x1, vtos, vtos, (masm) => insertCopy(masm, 2, 1));
  define(Bytecode.dup2_x2, vtos, vtos, (masm) => insertCopy(masm, 2, 2));
}
