import type { Address } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { parseMethodDescriptor } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import { Method } from '../oops/method.js';
import type { Vm } from '../vm.js';

const KINDS = new Map([
  ['invokeBasic', MethodKind.invokeBasic],
  ['linkToStatic', MethodKind.linkToStatic],
  ['linkToSpecial', MethodKind.linkToSpecial],
  ['linkToVirtual', MethodKind.linkToVirtual],
  ['linkToInterface', MethodKind.linkToVirtual],
]);

/** Past any index that a class file's method can have. */
const FIRST_INDEX = 0x10000;

function erase(type: string): string {
  if (type.length > 1) return 'Ljava/lang/Object;';
  return 'ZBCS'.includes(type) ? 'I' : type;
}

/** The five primitives that lambda forms are made of: one Method for each shape of arguments. */
export class MethodHandleLinkers {
  private readonly linkers: Method[] = [];
  /** The name, descriptor and record of each that a snapshot holds, until one is needed. */
  private saved: readonly (readonly [string, string, Address])[] = [];
  private readonly byShape = new Map<string, Method>();

  constructor(private readonly vm: Vm) {}

  get all(): Method[] {
    this.revive();
    return this.linkers;
  }

  restore(saved: readonly (readonly [string, string, Address])[]): void {
    this.saved = saved;
  }

  /** Undefined if the signature polymorphic method `name` is not one of the five. */
  find(name: string, descriptor: string): Method | undefined {
    const kind = KINDS.get(name);
    if (kind === undefined) return undefined;
    const { parameters, returns } = parseMethodDescriptor(descriptor);
    const erased = `(${parameters.map(erase).join('')})${erase(returns)}`;
    this.revive();
    let linker = this.byShape.get(name + erased);
    if (linker === undefined) {
      linker = this.add(name, erased);
      this.vm.arena.i32[linker.address + MethodField.kind] = kind;
    }
    return linker;
  }

  private revive(): void {
    for (const [name, descriptor, record] of this.saved)
      this.add(name, descriptor).address = record;
    this.saved = [];
  }

  private add(name: string, erasedDescriptor: string): Method {
    const holder = this.vm.dictionary.bootClass('java/lang/invoke/MethodHandle');
    const isStatic = name === 'invokeBasic' ? 0 : Access.static;
    const flags = Access.native | Access.synthetic | Access.final | isStatic;
    const index = FIRST_INDEX + this.linkers.length;
    const linker = new Method(holder, index, name, erasedDescriptor, flags, undefined);
    this.linkers.push(linker);
    this.byShape.set(name + erasedDescriptor, linker);
    return linker;
  }

  linkerAt(index: number): Method {
    return this.all[index - FIRST_INDEX];
  }
}
