// The template interpreter with an `imul` of our own. This one is right.
import { Bytecode } from '@zerospot/interpreter/constants';
import { itos, rax, rdx, TemplateInterpreter } from '@zerospot/template-interpreter';

function templates(define) {
  // The right operand is cached in eax, and the product is to be left there.
  define(Bytecode.imul, itos, itos, (masm) => {
    const left = masm.operands.pop(itos, rdx);
    masm.imull(rax, left);
  });
}

export default (arena) => new TemplateInterpreter(arena, { templates });
