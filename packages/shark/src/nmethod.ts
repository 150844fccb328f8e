import type { Address, Arena } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import type { MethodData } from './method-data.js';
import { NMethodField } from './records.js';

/** A method, or a place in one, that has been hot, and the compiled code that it has now. */
export class NMethod {
  /** Each new version takes the same place in the table. */
  slot = 0;
  /** The NMethodFields of the present version, or 0. */
  record: Address = 0;
  /** That of the present version, or of the one that it is queued for. */
  tier: 1 | 2 = 1;
  /** How often it has been compiled again for a wrong guess. */
  recompilations = 0;
  isRefused = false;

  constructor(
    private readonly arena: Arena,
    readonly data: MethodData,
    /** Where it takes over a frame, or 0 for the whole method. */
    readonly bcp: Address,
    readonly monitors: number,
  ) {}

  /** As HotSpot writes it: `java.lang.String::hashCode @ 12`. */
  get name(): string {
    const { method } = this.data;
    return `${method.holder.externalName}::${method.name}${this.bcp ? ` @ ${method.bciAt(this.bcp)}` : ''}`;
  }

  /** Sends calls to it. Those from an interpreter trap, unless that has a quicker entry of its own. */
  install(record: Address): void {
    const { i32 } = this.arena;
    this.record = record;
    if (this.bcp !== 0) return;
    const method = this.data.method.address;
    const kind = i32[method + MethodField.kind];
    i32[method + MethodField.compiledEntry] = i32[method + MethodField.invocationCount] = this.slot;
    if (kind === MethodKind.zerolocals || kind === MethodKind.zerolocals_synchronized) {
      i32[method + MethodField.countedKind] = kind;
      i32[method + MethodField.kind] = MethodKind.counted;
    }
  }

  /** No activation is in the way: compiled code has always left by the time that the runtime runs. */
  discard(): void {
    const { i32 } = this.arena;
    if (this.record === 0) return;
    i32[this.record + NMethodField.slot] = 0;
    this.record = 0;
    if (this.bcp !== 0) return;
    const method = this.data.method.address;
    i32[method + MethodField.kind] = this.data.kind;
    i32[method + MethodField.compiledEntry] = i32[method + MethodField.invocationCount] = 0;
  }
}
