import type { Address } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { Op } from '@zerospot/classfile/constants';
import { Bytecode, CacheEntry, Instruction } from '@zerospot/interpreter/constants';
import type { Klass } from '../oops/klass.js';
import type { Method } from '../oops/method.js';
import type { Universe } from '../oops/universe.js';

/** An instruction that is yet to be resolved. All this comes from the arena, so no file need be parsed. */
export class Site {
  readonly holder: Klass;
  readonly op: Op;
  /** Of its constant. */
  readonly index: number;

  /** @param record Its method's. */
  constructor(
    private readonly vm: Universe,
    readonly record: Address,
    readonly bcp: Address,
  ) {
    const { i32 } = vm.arena;
    this.holder = vm.klasses.at(i32[record + MethodField.holder]);
    this.op = (this.cacheEntry >> CacheEntry.originalShift) & 0xff;
    this.index = i32[bcp] >>> Instruction.aShift;
  }

  get method(): Method {
    return this.vm.klasses.methodAt(this.record);
  }

  /** Another thread may have been quicker, or the archive may have had it wait for its class. */
  get isResolved(): boolean {
    return this.cacheEntry >>> CacheEntry.resolvedShift !== Bytecode.resolve;
  }

  get namesMember(): boolean {
    return this.op >= Op.getstatic && this.op <= Op.invokeinterface;
  }

  private get cacheEntry(): number {
    const { i32 } = this.vm.arena;
    return i32[this.bcp + i32[this.record + MethodField.cacheOffset]];
  }
}
