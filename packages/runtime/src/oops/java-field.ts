import type { Ref } from '@zerospot/arena';
import type { JavaValue } from '@zerospot/interpreter';
import { VmError } from '../java-error.js';
import type { Vm } from '../vm.js';
import type { Field } from './field.js';

/** Names a field of a boot class. It holds no VM's state, so a module may keep it in a constant. */
export class JavaField<Value extends JavaValue = number> {
  constructor(
    private readonly className: string,
    private readonly name: string,
  ) {}

  resolve(vm: Vm): Field {
    let field = vm.knownFields.get(this);
    if (field === undefined) {
      field = vm.dictionary.bootClass(this.className).findField(this.name);
      if (!field) throw new VmError(`this JDK has no field ${this.className}.${this.name}`);
      vm.knownFields.set(this, field);
    }
    return field;
  }

  /** A boolean is 0 or 1. */
  get(vm: Vm, object: Ref): Value {
    return this.resolve(vm).get(object) as Value;
  }

  set(vm: Vm, object: Ref, value: Value): void {
    this.resolve(vm).set(object, value);
  }

  getStatic(vm: Vm): Value {
    return this.get(vm, this.resolve(vm).holder.mirror);
  }

  setStatic(vm: Vm, value: Value): void {
    this.set(vm, this.resolve(vm).holder.mirror, value);
  }
}

/** For a long field, write `javaField<bigint>(...)`. */
export function javaField<Value extends JavaValue = number>(
  className: string,
  name: string,
): JavaField<Value> {
  return new JavaField(className, name);
}
