import * as wat from './wat.js';
import type { Type, View } from './wat.js';

/** How many units an operand takes that is seen through a view. */
export const widthOf = (view: View): number => (view.endsWith('64') ? 2 : 1);

/** sp or bcp, as the built code has it, plus a constant. */
export interface Relative {
  readonly kind: 'relative';
  readonly register: 'sp' | 'bcp';
  readonly offset: number;
}

/** A read of the arena that is yet to be emitted. */
interface Load {
  readonly kind: 'load';
  readonly view: View;
  readonly base: string;
  readonly offset: number;
}

/** A value that no later statement can change. */
interface Held {
  readonly kind: 'held';
  readonly code: () => string;
  /** If it was loaded: the same load, at the same point in the code, of another view or unit. */
  readonly reload?: (view: View, unit: number) => Held;
  readonly view?: View;
  /** If it was computed, pushed and popped: that push. */
  readonly pushed?: Pushed;
}

interface Pushed {
  readonly view: View;
  readonly value: number | Held;
}

/** What is known of an expression. A string is its code. */
export type Value = number | string | Relative | Held | Load;

export const isRelative = (value: Value): value is Relative =>
  typeof value === 'object' && value.kind === 'relative';

/**
 * Collects the code of one case. It puts off pushes and the moves of sp and bcp until `settle`, so
 * that what one instruction pushes and the next pops stays in a variable.
 */
export class Emitter {
  /** An inner array is a place for loads that may turn out to be needed. */
  readonly lines: (string | string[])[] = [];
  /** How far the source has moved each register, and the built code has not. */
  readonly behind = { sp: 0, bcp: 0 };
  /** Whether the built code has changed sp, bcp or an operand, and whether anything else. */
  hasMoved = false;
  hasStored = false;
  /** By their offsets from the built code's sp. */
  private readonly pushes = new Map<number, Pushed>();
  private variables = 0;

  /** All cases share these variables. */
  newVariable(type: Type): string {
    return `$${type}_${++this.variables}`;
  }

  code(value: Value): string {
    if (typeof value === 'number') return wat.constant(value);
    if (typeof value === 'string') return value;
    if (value.kind === 'held') return value.code();
    if (value.kind === 'load') return wat.load(value.view, wat.plus(value.base, value.offset));
    // Any operand may be read through sp from here on.
    if (value.register === 'sp') this.writePushes();
    return wat.plus(wat.get(`$${value.register}`), value.offset);
  }

  /** Evaluates a value here, for use later. */
  hold(value: Value): number | Held {
    if (typeof value === 'number') return value;
    if (typeof value === 'object' && value.kind === 'held') return value;
    if (typeof value === 'string' || value.kind === 'relative') {
      const variable = this.keep(this.code(value));
      return { kind: 'held', code: () => variable };
    }
    const place: string[] = [];
    const variables = new Map<string, string>();
    this.lines.push(place);
    const reload = (view: View, unit: number): Held => {
      const load = this.code({ ...value, view, offset: value.offset + unit });
      const code = (): string => {
        if (!variables.has(load)) variables.set(load, this.keep(load, place));
        return variables.get(load)!;
      };
      return { kind: 'held', code, reload: unit === 0 ? reload : undefined, view };
    };
    return reload(value.view, 0);
  }

  /** Puts a value in a new variable, and gives the code that reads it. */
  keep(code: string, place = this.lines): string {
    const variable = this.newVariable(wat.typeOf(code));
    place.push(wat.set(variable, code));
    return wat.get(variable);
  }

  load(view: View, address: Value): Value {
    if (!isRelative(address)) return { kind: 'load', view, base: this.code(address), offset: 0 };
    const { register, offset } = address;
    const unit = offset & 1;
    const pushed = register === 'sp' ? this.pushes.get(offset - unit) : undefined;
    if (!pushed) return { kind: 'load', view, base: wat.get(`$${register}`), offset };

    const { value } = pushed;
    const isWithin = unit + widthOf(view) <= widthOf(pushed.view);
    if (typeof value === 'object' && value.reload && value.view === pushed.view && isWithin)
      return value.reload(view, unit);
    const code = (): string => {
      if (view === pushed.view && unit === 0) return wat.narrow(view, this.code(value));
      throw new Error(`what was computed as ${pushed.view} cannot be read as ${view}`);
    };
    const isWhole = isWithin && widthOf(view) === widthOf(pushed.view);
    return { kind: 'held', code, view, pushed: isWhole ? pushed : undefined };
  }

  store(view: View, address: Value, value: Value): void {
    // Bits that are only moved are stored as what they were computed as.
    if (typeof value === 'object' && value.kind === 'held' && value.view === view && value.pushed)
      ({ view, value } = value.pushed);
    if (isRelative(address) && address.register === 'sp') {
      this.pushes.set(address.offset, { view, value: this.hold(value) });
    } else {
      this.lines.push(wat.store(view, this.code(address), this.code(value)));
      this.hasStored = true;
    }
  }

  /** Sets sp or bcp. A constant that is added last is put off. */
  move(register: 'sp' | 'bcp', value: Value): void {
    if (isRelative(value) && value.register === register) this.behind[register] = value.offset;
    else {
      const [base, offset] = wat.splitSum(this.code(value));
      if (register === 'sp') this.writePushes();
      this.lines.push(wat.set(`$${register}`, base));
      this.hasMoved = true;
      this.behind[register] = offset;
    }
    for (const at of this.pushes.keys()) if (at < this.behind.sp) this.pushes.delete(at);
  }

  get isSettled(): boolean {
    return this.pushes.size === 0 && this.behind.sp === 0 && this.behind.bcp === 0;
  }

  /** Makes the stack and the registers what the source says that they are. */
  settle(): void {
    this.hasMoved ||= !this.isSettled;
    this.writePushes();
    for (const register of ['sp', 'bcp'] as const) {
      const offset = this.behind[register];
      if (offset !== 0)
        this.lines.push(wat.set(`$${register}`, this.code({ kind: 'relative', register, offset })));
      this.behind[register] = 0;
    }
  }

  private writePushes(): void {
    for (const [offset, { view, value }] of this.pushes) {
      this.lines.push(wat.store(view, wat.plus(wat.get('$sp'), offset), this.code(value)));
      this.hasMoved ||= offset >= 0;
    }
    this.pushes.clear();
  }
}
