import type { Address } from '@zerospot/arena';
import type { CodeCache } from './code-cache.js';
import type { Compilation } from './compiler/compilation.js';
import { emit, type Optimized } from './compiler/compiler.js';
import { addAdapter, addPendingCall } from './execution/adapters.js';
import type { NMethod } from './nmethod.js';
import { NMethodField } from './records.js';
import type { Signature } from './signature.js';
import type { Assembler } from './wasm/assembler.js';
import { ModuleBuilder } from './wasm/module-builder.js';

/** One function of a batch. */
export interface Member {
  readonly nmethod: NMethod;
  readonly record: Address;
  readonly compilation: Compilation;
  readonly code: Assembler;
}

/** The functions that go into one module. A module costs far more than a small function. */
export class Batch {
  readonly module = new ModuleBuilder();
  readonly members: Member[] = [];

  /** @param helperSlots Those of the adapters and stand-ins that earlier modules have, by name. */
  constructor(
    private readonly cache: CodeCache,
    private readonly helperSlots: Map<string, number>,
  ) {}

  pendingCallSlot(signature: Signature): number {
    return this.helper(`call ${signature.key}`, (slot) =>
      addPendingCall(this.module, signature, slot, this.cache.store),
    );
  }

  add(nmethod: NMethod, optimized: Optimized, i32: Int32Array): Address {
    const { cache, module } = this;
    const { compilation, signature } = optimized;
    const record = cache.allocate(NMethodField.size);
    nmethod.slot ||= cache.newSlot();
    const code = module.addFunction(
      `${nmethod.name} tier ${nmethod.tier}`,
      signature.functionType,
      nmethod.slot,
    );
    emit(optimized, module, code, record, cache.store);
    i32[record + NMethodField.slot] = nmethod.slot;
    i32[record + NMethodField.adapter] = this.helper(`adapter ${signature.key}`, (slot) =>
      addAdapter(module, signature, slot),
    );
    i32[record + NMethodField.method] = nmethod.data.method.address;
    i32[record + NMethodField.bcp] = nmethod.bcp;
    i32[record + NMethodField.monitors] = nmethod.monitors;
    i32[record + NMethodField.room] = compilation.room;
    this.members.push({ nmethod, record, compilation, code });
    return record;
  }

  private helper(name: string, add: (slot: number) => void): number {
    let slot = this.helperSlots.get(name);
    if (slot === undefined) {
      add((slot = this.cache.newSlot()));
      this.helperSlots.set(name, slot);
    }
    return slot;
  }
}
