import type { Address } from '@zerospot/arena';
import { parseMethodDescriptor } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import { Method } from '../oops/method.js';
import type { Universe } from './universe.js';

/** Past any index that a class file's method can have. */
const FIRST_INDEX = 0x10000;

function erase(type: string): string {
  if (type.length > 1) return 'Ljava/lang/Object;';
  return 'ZBCS'.includes(type) ? 'I' : type;
}

/** The primitives that lambda forms are made of: one Method for each shape of arguments. */
export class MethodHandleLinkers {
  private readonly linkers: Method[] = [];
  /** The name, descriptor and record of each that a snapshot holds, until one is needed. */
  private saved: readonly (readonly [string, string, Address])[] = [];
  private readonly byShape = new Map<string, Method>();

  constructor(private readonly universe: Universe) {}

  get all(): Method[] {
    this.revive();
    return this.linkers;
  }

  restore(saved: readonly (readonly [string, string, Address])[]): void {
    this.saved = saved;
  }

  /** Undefined if the signature polymorphic method `name` is not one of them. */
  find(name: string, descriptor: string): Method | undefined {
    const kind = this.universe.library.methodHandleLinkers?.get(name);
    if (kind === undefined) return undefined;
    const { parameters, returns } = parseMethodDescriptor(descriptor);
    const erased = `(${parameters.map(erase).join('')})${erase(returns)}`;
    this.revive();
    let linker = this.byShape.get(name + erased);
    if (linker === undefined) {
      linker = this.add(name, erased);
      linker.setKind(kind);
    }
    return linker;
  }

  private revive(): void {
    for (const [name, descriptor, record] of this.saved)
      this.add(name, descriptor).address = record;
    this.saved = [];
  }

  private add(name: string, erasedDescriptor: string): Method {
    const holder = this.universe.dictionary.bootClass('java/lang/invoke/MethodHandle');
    const isStatic =
      this.universe.library.methodHandleLinkers!.get(name) === MethodKind.invokeBasic
        ? 0
        : Access.static;
    const flags = Access.native | Access.synthetic | Access.final | isStatic;
    const index = FIRST_INDEX + this.linkers.length;
    const linker = new Method(holder, index, name, erasedDescriptor, flags, undefined);
    this.linkers.push(linker);
    this.byShape.set(name + erasedDescriptor, linker);
    return linker;
  }

  /** Undefined if the method is not one of them. `linkToNative` has the kind of any native. */
  kindOf({ index, name }: Method): MethodKind | undefined {
    return index < FIRST_INDEX ? undefined : this.universe.library.methodHandleLinkers!.get(name);
  }

  linkerAt(index: number): Method {
    return this.all[index - FIRST_INDEX];
  }
}
