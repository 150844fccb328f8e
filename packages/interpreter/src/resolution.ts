import type { Address, Arena } from '@zerospot/arena';
import { BasicType, KlassField } from '@zerospot/arena/constants';
import { Op } from '@zerospot/classfile/constants';
import { Word } from '@zerospot/zero-stack/constants';
import { Bytecode } from './constants.js';

/** What an instruction that names a constant becomes, once the constant is resolved. */
export interface Resolution {
  readonly bytecode: Bytecode;
  readonly a: number;
  readonly b: number;
}

const maskOf = (type: BasicType): number =>
  type === BasicType.boolean ? 1 : type === BasicType.char ? 0xffff : 0;

function fieldLoad(isStatic: boolean, type: BasicType): Bytecode {
  switch (type) {
    case BasicType.object:
      return isStatic ? Bytecode.fast_agetstatic : Bytecode.fast_agetfield;
    case BasicType.long:
      return isStatic ? Bytecode.fast_lgetstatic : Bytecode.fast_lgetfield;
    case BasicType.double:
      return isStatic ? Bytecode.fast_lgetstatic : Bytecode.fast_dgetfield;
    case BasicType.float:
      return isStatic ? Bytecode.fast_igetstatic : Bytecode.fast_fgetfield;
    case BasicType.byte:
      return isStatic ? Bytecode.fast_bgetstatic : Bytecode.fast_bgetfield;
    case BasicType.short:
      return isStatic ? Bytecode.fast_sgetstatic : Bytecode.fast_sgetfield;
    default:
      return isStatic ? Bytecode.fast_igetstatic : Bytecode.fast_igetfield;
  }
}

function fieldStore(isStatic: boolean, type: BasicType): Bytecode {
  switch (type) {
    case BasicType.object:
      return isStatic ? Bytecode.fast_aputstatic : Bytecode.fast_aputfield;
    case BasicType.long:
      return isStatic ? Bytecode.fast_lputstatic : Bytecode.fast_lputfield;
    case BasicType.double:
      return isStatic ? Bytecode.fast_lputstatic : Bytecode.fast_dputfield;
    case BasicType.float:
      return isStatic ? Bytecode.fast_iputstatic : Bytecode.fast_fputfield;
    case BasicType.boolean:
    case BasicType.char:
      return isStatic ? Bytecode.fast_putstatic_masked : Bytecode.fast_putfield_masked;
    default:
      return isStatic ? Bytecode.fast_iputstatic : Bytecode.fast_iputfield;
  }
}

function volatileStore(isStatic: boolean, type: BasicType): Bytecode {
  switch (type) {
    case BasicType.object:
      return isStatic ? Bytecode.fast_aputstatic_volatile : Bytecode.fast_aputfield_volatile;
    case BasicType.long:
    case BasicType.double:
      return isStatic ? Bytecode.fast_lputstatic_volatile : Bytecode.fast_lputfield_volatile;
    default:
      return isStatic ? Bytecode.fast_iputstatic_volatile : Bytecode.fast_iputfield_volatile;
  }
}

/** @param place An instance field's offset, or a static's address. */
export function fieldResolution(
  op: Op,
  type: BasicType,
  place: number,
  isVolatile: boolean,
): Resolution {
  const isStatic = op === Op.getstatic || op === Op.putstatic;
  if (op === Op.getstatic || op === Op.getfield) {
    return { bytecode: fieldLoad(isStatic, type), a: 0, b: place };
  }
  const bytecode = isVolatile ? volatileStore(isStatic, type) : fieldStore(isStatic, type);
  return { bytecode, a: maskOf(type), b: place };
}

/** @param parameterWords The words that the call site passes, the receiver too. */
export function callResolution(bytecode: Bytecode, parameterWords: number, b: number): Resolution {
  return { bytecode, a: Math.max(0, parameterWords - 1) * Word.units, b };
}

/** For checkcast and instanceof. */
export function typeCheckResolution({ i32 }: Arena, op: Op, klass: Address): Resolution {
  const a = i32[klass + KlassField.superCheckOffset];
  const primary = op === Op.checkcast ? Bytecode.fast_checkcast : Bytecode.fast_instanceof;
  const secondary =
    op === Op.checkcast ? Bytecode.fast_checkcast_secondary : Bytecode.fast_instanceof_secondary;
  return { bytecode: a === 0 ? secondary : primary, a, b: klass };
}

/** For newarray and anewarray. */
export function newArrayResolution({ i32 }: Arena, arrayKlass: Address): Resolution {
  const a = i32[arrayKlass + KlassField.elementShift];
  return { bytecode: Bytecode.fast_newarray, a, b: arrayKlass };
}
