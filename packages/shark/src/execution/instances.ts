import type { Address, Arena } from '@zerospot/arena';
import { methodKindTraits } from '@zerospot/interpreter';
import { CodeCacheField, ModuleField, NMethodField } from '../records.js';
import { stubModule } from './stubs.js';

/** What compiled code asks of the runtime without leaving. Only the VM thread can serve it. */
export interface LeafCalls {
  /** Zeroed units, or 0 if it is time to collect. */
  allocate(thread: Address, units: number): Address;
  /** Calls a native whose arguments lie at the base of the thread's stack. False if it cannot. */
  callNative(thread: Address, method: Address): boolean;
}

/** Calls a slot through an adapter, with the arguments that lie below `end`. It gives the Fuel. */
export type Enter = (
  thread: Address,
  adapter: number,
  slot: number,
  fuel: number,
  end: Address,
) => number;

let stubs: WebAssembly.Module | undefined;

/** One OS thread's instances of the modules in the code cache. */
export class Instances {
  readonly enter: Enter;
  /** The nmethods, by slot, and those that take over a frame by its bcp. */
  readonly bySlot: Address[] = [];
  readonly byBcp = new Map<Address, Address>();
  private readonly table = new WebAssembly.Table({ element: 'anyfunc', initial: 64 });
  private readonly imports: WebAssembly.Imports;
  private last: Address = 0;

  constructor(
    private readonly arena: Arena,
    private readonly cache: Address,
    owner: { readonly leafCalls: LeafCalls | undefined; readonly thread: Address },
  ) {
    const vm = {
      memory: arena.memory,
      table: this.table,
      thread: new WebAssembly.Global({ value: 'i32', mutable: true }),
      allocate: (units: number) => owner.leafCalls?.allocate(owner.thread, units) ?? 0,
      leafNative: (method: Address) => (owner.leafCalls?.callNative(owner.thread, method) ? 1 : 0),
      math: (kind: number, a: number, b: number, c: number) =>
        methodKindTraits[kind].compute!(a, b, c),
      remainder: (dividend: number, divisor: number) => dividend % divisor,
    };
    this.imports = { vm };
    stubs ??= new WebAssembly.Module(stubModule());
    this.enter = new WebAssembly.Instance(stubs, this.imports).exports.enter as Enter;
  }

  /** Instantiates the modules that have been added since the last call. */
  catchUp(): void {
    const { table, cache } = this;
    const { i32, u8 } = this.arena;
    // Every instance has a copy of the table, so it grows seldom.
    const lack = i32[cache + CodeCacheField.slotCount] - table.length;
    if (lack > 0) table.grow(lack + (table.length >> 2));
    for (;;) {
      const module =
        i32[this.last ? this.last + ModuleField.next : cache + CodeCacheField.firstModule];
      if (module === 0) return;
      const start = 4 * (module + ModuleField.bytes);
      const bytes = u8.slice(start, start + i32[module + ModuleField.byteLength]);
      new WebAssembly.Instance(new WebAssembly.Module(bytes), this.imports);
      for (
        let each = i32[module + ModuleField.firstNMethod];
        each !== 0;
        each = i32[each + NMethodField.next]
      ) {
        const bcp = i32[each + NMethodField.bcp];
        if (bcp === 0) this.bySlot[i32[each + NMethodField.slot]] = each;
        else this.byBcp.set(bcp, each);
      }
      this.last = module;
    }
  }
}
