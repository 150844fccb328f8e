import { Type } from '../constants.js';
import { parseMethodDescriptor } from '../descriptors.js';

export function isWide(type: Type): boolean {
  return type === Type.long || type === Type.double;
}

export function isUninitialized(type: Type): boolean {
  return type >= Type.uninitialized && type <= Type.uninitializedThis;
}

export function isReturnAddress(type: Type): boolean {
  return type >= Type.returnAddress && type < Type.uninitialized;
}

/** The type on the stack of a primitive, by its letter in a descriptor. */
export function primitiveType(letter: string): Type {
  if (letter === 'I') return Type.int;
  if (letter === 'J') return Type.long;
  if (letter === 'D') return Type.double;
  if (letter === 'V') return Type.void;
  return letter === 'F' ? Type.float : Type.int;
}

export interface Signature {
  readonly parameters: readonly Type[];
  readonly slots: number;
  readonly returns: Type;
}

const primitiveNames = ['top', 'int', 'long', 'float', 'double', 'half a long or double', 'void'];

/** Classes and arrays as integers, and descriptors as those. Many classes may share one table. */
export class TypeTable {
  private readonly names = ['java/lang/Object'];
  private readonly byName = new Map<string, Type>([['java/lang/Object', Type.object]]);
  private readonly byDescriptor = new Map<string, Type>();
  private readonly components = new Map<Type, Type>();
  private readonly arrays = new Map<Type, Type>();
  private readonly signatures = new Map<string, Signature>();

  /** @param name as in a Class constant: `java/lang/String` or `[I`. */
  named(name: string): Type {
    let type = this.byName.get(name);
    if (type === undefined) {
      type = Type.object + this.names.push(name) - 1;
      this.byName.set(name, type);
    }
    return type;
  }

  nameOf(type: Type): string {
    return this.names[type - Type.object];
  }

  ofDescriptor(descriptor: string): Type {
    if (descriptor.length === 1) return primitiveType(descriptor);
    let type = this.byDescriptor.get(descriptor);
    if (type === undefined) {
      type = this.named(descriptor[0] === 'L' ? descriptor.slice(1, -1) : descriptor);
      this.byDescriptor.set(descriptor, type);
    }
    return type;
  }

  signature(descriptor: string): Signature {
    let signature = this.signatures.get(descriptor);
    if (signature === undefined) {
      const parsed =
        descriptor[0] === '('
          ? parseMethodDescriptor(descriptor)
          : { parameters: [], returns: descriptor };
      const parameters: Type[] = [];
      let slots = 0;
      for (let at = 0; at < parsed.parameters.length; at++) {
        parameters.push(this.ofDescriptor(parsed.parameters[at]));
        slots += isWide(parameters[at]) ? 2 : 1;
      }
      signature = { parameters, slots, returns: this.ofDescriptor(parsed.returns) };
      this.signatures.set(descriptor, signature);
    }
    return signature;
  }

  isArray(type: Type): boolean {
    return type > Type.object && this.nameOf(type)[0] === '[';
  }

  /** Whether an array's components are objects or arrays. */
  holdsReferences(array: Type): boolean {
    return this.nameOf(array).length > 2;
  }

  componentOf(array: Type): Type {
    let component = this.components.get(array);
    if (component === undefined) {
      component = this.ofDescriptor(this.nameOf(array).slice(1));
      this.components.set(array, component);
    }
    return component;
  }

  arrayOf(component: Type): Type {
    let array = this.arrays.get(component);
    if (array === undefined) {
      const name = this.nameOf(component);
      array = this.named(name[0] === '[' ? `[${name}` : `[L${name};`);
      this.arrays.set(component, array);
    }
    return array;
  }

  describe(type: Type): string {
    if (type >= Type.object) return `'${this.nameOf(type)}'`;
    if (type === Type.null) return 'null';
    if (type === Type.uninitializedThis) return 'uninitializedThis';
    if (type >= Type.uninitialized) return `uninitialized(${type - Type.uninitialized})`;
    return type >= Type.returnAddress ? 'returnAddress' : primitiveNames[type];
  }
}
