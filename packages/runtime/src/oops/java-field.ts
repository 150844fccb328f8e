import type { Ref } from '@zerospot/arena';
import type { BasicType } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import { VmError } from '../utilities/java-error.js';
import type { Field } from './field.js';
import type { Universe } from './universe.js';

/** Names a field of a boot class. It holds no VM's state, so a module may keep it in a constant. */
export class JavaField<Value extends JavaValue = number> {
  constructor(
    private readonly className: string,
    private readonly name: string,
  ) {}

  resolve(universe: Universe): Field {
    let field = universe.knownFields.get(this);
    if (field === undefined) {
      field = universe.dictionary.bootClass(this.className).findField(this.name);
      if (!field)
        throw new VmError(`the class library has no field ${this.className}.${this.name}`);
      universe.knownFields.set(this, field);
    }
    return field;
  }

  /** A boolean is 0 or 1. */
  get(universe: Universe, object: Ref): Value {
    const { offset, type } = this.resolve(universe);
    return universe.objects.load(object + offset, type) as Value;
  }

  set(universe: Universe, object: Ref, value: Value): void {
    this.resolve(universe).set(object, value);
  }

  getStatic(universe: Universe): Value {
    return this.get(universe, this.resolve(universe).holder.mirror);
  }

  setStatic(universe: Universe, value: Value): void {
    this.set(universe, this.resolve(universe).holder.mirror, value);
  }
}

/** For a long field, write `javaField<bigint>(...)`. */
export function javaField<Value extends JavaValue = number>(
  className: string,
  name: string,
): JavaField<Value> {
  return new JavaField(className, name);
}

/** Reads and writes an int or a reference of an object. */
export type FieldAccess = Pick<JavaField, 'get' | 'set'>;

/** A field that no class file declares: see `SpecialClass.injectedEnd`. */
export function injectedField(offset: number, type: BasicType): FieldAccess {
  return {
    get: ({ arena }, object) => arena.i32[object + offset],
    set: ({ objects }, object, value) => objects.store(object + offset, type, value),
  };
}
