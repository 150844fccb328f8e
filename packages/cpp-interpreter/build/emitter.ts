/** The arena's views that the operand stack is seen through, with their widths in units. */
export const widths = { i32: 1, f32: 1, i64: 2, f64: 2 };
export type View = keyof typeof widths;

/** What a store to each view makes of a value. */
const narrowings = {
  i32: (code: string) => `(${code} | 0)`,
  f32: (code: string) => `Math.fround(${code})`,
  i64: (code: string) => `BigInt.asIntN(64, ${code})`,
  f64: (code: string) => code,
};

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

/** `| 0` spares V8 a check for overflow. */
const plus = (code: string, offset: number): string =>
  offset === 0 && !code.includes('+') ? code : `(${code}${offset ? ` + ${offset}` : ''} | 0)`;
const element = (view: View, base: string, offset: number): string =>
  `${view}[${widths[view] === 2 ? plus(`(${base} >> 1)`, offset / 2) : plus(base, offset)}]`;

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

  /** The loop has read the unit at `bcp + offsetOfB` into `b`. */
  constructor(private readonly offsetOfB?: number) {}

  /** All cases share these variables: V8 would give each `const` a slot of its own in the frame. */
  newVariable(): string {
    return `$${++this.variables}`;
  }

  code(value: Value): string {
    if (typeof value === 'number') return value < 0 ? `(${value})` : `${value}`;
    if (typeof value === 'string') return value;
    if (value.kind === 'held') return value.code();
    if (value.kind === 'load') return element(value.view, value.base, value.offset);
    // Any operand may be read through sp from here on.
    if (value.register === 'sp') this.writePushes();
    return plus(value.register, value.offset);
  }

  /** Evaluates a value here, for use later. */
  hold(value: Value): number | Held {
    if (typeof value === 'number') return value;
    if (typeof value === 'object' && value.kind === 'held') return value;
    if (typeof value === 'string' || value.kind === 'relative') {
      const variable = this.newVariable();
      this.lines.push(`${variable} = ${this.code(value)};`);
      return { kind: 'held', code: () => variable };
    }
    const place: string[] = [];
    const variables = new Map<string, string>();
    this.lines.push(place);
    const reload = (view: View, unit: number): Held => {
      const load = element(view, value.base, value.offset + unit);
      const code = (): string => {
        if (!variables.has(load)) {
          variables.set(load, this.newVariable());
          place.push(`${variables.get(load)} = ${load};`);
        }
        return variables.get(load)!;
      };
      return { kind: 'held', code, reload: unit === 0 ? reload : undefined, view };
    };
    return reload(value.view, 0);
  }

  load(view: View, address: Value): Value {
    if (!isRelative(address)) return { kind: 'load', view, base: this.code(address), offset: 0 };
    const { register, offset } = address;
    if (register === 'bcp' && view === 'i32' && offset === this.offsetOfB && !this.hasMoved)
      return { kind: 'held', code: () => 'b' };
    const unit = offset & 1;
    const pushed = register === 'sp' ? this.pushes.get(offset - unit) : undefined;
    if (!pushed) return { kind: 'load', view, base: register, offset };

    const { value } = pushed;
    const isWithin = unit + widths[view] <= widths[pushed.view];
    if (typeof value === 'object' && value.reload && value.view === pushed.view && isWithin)
      return value.reload(view, unit);
    const code = (): string => {
      if (view === pushed.view && unit === 0) return narrowings[view](this.code(value));
      throw new Error(`what was computed as ${pushed.view} cannot be read as ${view}`);
    };
    const isWhole = isWithin && widths[view] === widths[pushed.view];
    return { kind: 'held', code, view, pushed: isWhole ? pushed : undefined };
  }

  store(view: View, address: Value, value: Value): void {
    // Bits that are only moved are stored as what they were computed as.
    if (typeof value === 'object' && value.kind === 'held' && value.view === view && value.pushed)
      ({ view, value } = value.pushed);
    if (isRelative(address) && address.register === 'sp') {
      this.pushes.set(address.offset, { view, value: this.hold(value) });
    } else {
      this.lines.push(`${element(view, this.code(address), 0)} = ${this.code(value)};`);
      this.hasStored = true;
    }
  }

  /** Sets sp or bcp to `value + offset`. */
  move(register: 'sp' | 'bcp', value: Value, offset: number): void {
    if (isRelative(value) && value.register === register) offset += value.offset;
    else {
      const code = this.code(value);
      if (register === 'sp') this.writePushes();
      this.lines.push(`${register} = ${code};`);
      this.hasMoved = true;
    }
    this.behind[register] = offset;
    for (const at of this.pushes.keys()) if (at < this.behind.sp) this.pushes.delete(at);
  }

  get isSettled(): boolean {
    return this.pushes.size === 0 && this.behind.sp === 0 && this.behind.bcp === 0;
  }

  /** Makes the stack and the registers what the source says that they are. */
  settle(): void {
    this.hasMoved ||= !this.isSettled;
    const { sp, bcp } = this.behind;
    this.writePushes();
    if (sp !== 0) this.lines.push(`sp = ${plus('sp', sp)};`);
    if (bcp !== 0) this.lines.push(`bcp = ${plus('bcp', bcp)};`);
    this.behind.sp = this.behind.bcp = 0;
  }

  private writePushes(): void {
    for (const [offset, { view, value }] of this.pushes) {
      this.lines.push(`${element(view, 'sp', offset)} = ${this.code(value)};`);
      this.hasMoved ||= offset >= 0;
    }
    this.pushes.clear();
  }
}
