import { Bytecode } from '@zerospot/interpreter/constants';
import {
  type Address,
  Condition,
  Label,
  rax,
  rcx,
  rdx,
  type Register,
} from '@zerospot/x86-assembler';
import { at } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { tosRegister } from '../operand-cache.js';
import type { Define } from '../template.js';
import { dtos, ftos, itos, ltos, type TosState, vtos } from '../tos-state.js';

/** Finds a field, and returns the register that holds its arena address. */
type Locate = (masm: InterpreterMacroAssembler) => Register;

function fieldOf(masm: InterpreterMacroAssembler, object: Register): Register {
  masm.nullCheck(object);
  masm.addl(object, masm.operandB);
  return object;
}

const fieldOfTop: Locate = (masm) => fieldOf(masm, rax);
const fieldUnderValue: Locate = (masm) => fieldOf(masm, masm.operands.pop(itos, rdx));
const staticField: Locate = (masm) => {
  masm.movl(rdx, masm.operandB);
  return rdx;
};

/** Instance fields and statics. */
export function defineFields(define: Define): void {
  const get = (
    bytecode: Bytecode | Bytecode[],
    from: TosState,
    to: TosState,
    narrow?: 'movsbl' | 'movswl',
  ) =>
    define(bytecode, from, to, (masm) => {
      const field: Address = at(from === vtos ? staticField(masm) : fieldOfTop(masm));
      if (narrow) masm[narrow](rax, field);
      else masm.operands.move(to, tosRegister(to), field);
    });
  get([Bytecode.fast_igetfield, Bytecode.fast_agetfield], itos, itos);
  get(Bytecode.fast_lgetfield, itos, ltos);
  get(Bytecode.fast_fgetfield, itos, ftos);
  get(Bytecode.fast_dgetfield, itos, dtos);
  get(Bytecode.fast_bgetfield, itos, itos, 'movsbl');
  get(Bytecode.fast_sgetfield, itos, itos, 'movswl');
  get([Bytecode.fast_igetstatic, Bytecode.fast_agetstatic], vtos, itos);
  get(Bytecode.fast_lgetstatic, vtos, ltos);
  get(Bytecode.fast_bgetstatic, vtos, itos, 'movsbl');
  get(Bytecode.fast_sgetstatic, vtos, itos, 'movswl');

  const put = (bytecode: Bytecode, state: TosState, locate: Locate, traits: StoreTraits = {}) =>
    define(bytecode, state, vtos, (masm) => {
      const address = locate(masm);
      if (traits.masked) applyMask(masm, traits.volatile ?? false);
      masm.operands.move(state, at(address), tosRegister(state));
      if (traits.reference) masm.markCard(address);
      if (traits.volatile) masm.fenceIfParallel();
    });
  put(Bytecode.fast_iputfield, itos, fieldUnderValue);
  put(Bytecode.fast_lputfield, ltos, fieldUnderValue);
  put(Bytecode.fast_fputfield, ftos, fieldUnderValue);
  put(Bytecode.fast_dputfield, dtos, fieldUnderValue);
  put(Bytecode.fast_aputfield, itos, fieldUnderValue, { reference: true });
  put(Bytecode.fast_putfield_masked, itos, fieldUnderValue, { masked: true });
  put(Bytecode.fast_iputfield_volatile, itos, fieldUnderValue, { volatile: true, masked: true });
  put(Bytecode.fast_lputfield_volatile, ltos, fieldUnderValue, { volatile: true });
  put(Bytecode.fast_aputfield_volatile, itos, fieldUnderValue, { volatile: true, reference: true });
  put(Bytecode.fast_iputstatic, itos, staticField);
  put(Bytecode.fast_lputstatic, ltos, staticField);
  put(Bytecode.fast_aputstatic, itos, staticField, { reference: true });
  put(Bytecode.fast_putstatic_masked, itos, staticField, { masked: true });
  put(Bytecode.fast_iputstatic_volatile, itos, staticField, { volatile: true, masked: true });
  put(Bytecode.fast_lputstatic_volatile, ltos, staticField, { volatile: true });
  put(Bytecode.fast_aputstatic_volatile, itos, staticField, { volatile: true, reference: true });
}

interface StoreTraits {
  readonly masked?: boolean;
  readonly reference?: boolean;
  readonly volatile?: boolean;
}

/** Masks eax with A. Where the mask is optional, 0 stands for none. */
function applyMask(masm: InterpreterMacroAssembler, isOptional: boolean): void {
  const done = new Label();
  masm.movzwl(rcx, masm.operandA);
  if (isOptional) {
    masm.testl(rcx, rcx);
    masm.jccb(Condition.zero, done);
  }
  masm.andl(rax, rcx);
  masm.bind(done);
}
