// A backend whose `dup2_x1` reads an address at which nothing lies.
import { Bytecode } from '@zerospot/interpreter/constants';
import { Address, rcx, TemplateInterpreter, vtos } from '@zerospot/template-interpreter';

const templates = (define) =>
  define(Bytecode.dup2_x1, vtos, vtos, (masm) => masm.movl(rcx, new Address(null, 24)));

export default (arena) => new TemplateInterpreter(arena, { templates });
