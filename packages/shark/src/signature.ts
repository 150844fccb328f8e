import { BasicType } from '@zerospot/arena/constants';
import { parseMethodDescriptor } from '@zerospot/classfile';
import { basicTypeOf } from '@zerospot/interpreter';
import type { Method } from '@zerospot/runtime';
import type { FunctionType } from './wasm/assembler.js';
import { keyOf } from './wasm/module-builder.js';
import { isWide, Type } from './wasm/opcodes.js';

/** References and all that is narrower than an int are i32. */
export function typeOf(type: BasicType): Type {
  if (type === BasicType.long) return Type.i64;
  if (type === BasicType.float) return Type.f32;
  if (type === BasicType.double) return Type.f64;
  return type === BasicType.void ? Type.none : Type.i32;
}

/** A method's descriptor in WebAssembly's types. */
export class Signature {
  /** That of its compiled code, which takes the Fuel first and gives it back last. */
  readonly functionType: FunctionType;
  readonly key: string;
  readonly parameterWords: number;

  constructor(
    /** The receiver too. */
    readonly parameters: readonly Type[],
    readonly result: Type,
  ) {
    this.functionType = {
      parameters: [Type.i32, ...parameters],
      results: result === Type.none ? [Type.i32] : [result, Type.i32],
    };
    this.key = keyOf(this.functionType);
    this.parameterWords = parameters.length + parameters.filter(isWide).length;
  }

  static of(method: Method): Signature {
    return new Signature(method.parameterTypes.map(typeOf), typeOf(method.resultType));
  }

  static ofInstanceMethod(descriptor: string): Signature {
    const { parameters, returns } = parseMethodDescriptor(descriptor);
    const types = parameters.map((each) => typeOf(basicTypeOf(each)));
    return new Signature([Type.i32, ...types], typeOf(basicTypeOf(returns)));
  }
}
