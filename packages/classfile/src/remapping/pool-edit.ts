import type { ConstantPool } from '../constant-pool.js';
import type { Constant } from '../constant.js';
import { ConstantTag } from '../constants.js';

/** One place that refers to a constant, and what it needs that constant to be. */
interface Use<Value> {
  readonly value: Value;
  readonly isSame: boolean;
  readonly point: (index: number) => void;
}

type Uses<Value> = Map<number, Use<Value>[]>;

/**
 * Changes texts that many places may share. It first hears of every use of each entry. Then an entry
 * that nobody needs as it is changes in place, so that no old name stays behind, and the other uses
 * get new entries. No index that code refers to changes.
 */
export class PoolEdit {
  private readonly texts: Uses<string> = new Map();
  private readonly pairs: Uses<readonly [name: string, descriptor: string]> = new Map();
  private readonly constants = new Map<number, Constant>();

  constructor(private readonly pool: ConstantPool) {}

  /** A copy of an entry, which is stored back at the end. */
  constant(index: number): Constant {
    const constant = this.constants.get(index) ?? this.pool.get(index);
    this.constants.set(index, constant);
    return constant;
  }

  /** Notes that `holder[key]`, unless it is 0, is the index of a Utf8 that `rename` changes, or that stays. */
  text<Key extends string>(
    holder: Record<Key, number>,
    key: Key,
    rename?: (text: string) => string,
  ): void {
    const index = holder[key];
    if (index === 0) return;
    const old = this.pool.utf8(index);
    const value = rename?.(old) ?? old;
    note(this.texts, index, { value, isSame: value === old, point: (to) => (holder[key] = to) });
  }

  /** As {@link text}, for the index of a NameAndType. */
  nameAndType<Key extends string>(
    holder: Record<Key, number>,
    key: Key,
    name: string,
    descriptor: string,
  ): void {
    const old = this.pool.nameAndType(holder[key]);
    const isSame = name === old.name && descriptor === old.descriptor;
    note(this.pairs, holder[key], {
      value: [name, descriptor],
      isSame,
      point: (to) => (holder[key] = to),
    });
  }

  commit(): void {
    const { pool } = this;
    const additions: (() => void)[] = [];
    for (const [index, uses] of this.pairs) {
      const [name, descriptor] = keeperOf(uses).value;
      const pair = this.constant(index) as Extract<Constant, { tag: ConstantTag.nameAndType }>;
      this.text(pair, 'nameIndex', () => name);
      this.text(pair, 'descriptorIndex', () => descriptor);
      for (const { value, point } of uses) {
        if (value[0] === name && value[1] === descriptor) continue;
        additions.push(() => point(pool.addNameAndType(...value)));
      }
    }

    const newTexts: Use<string>[] = [];
    for (const [index, uses] of this.texts) {
      const { value, isSame } = keeperOf(uses);
      if (!isSame) pool.set(index, { tag: ConstantTag.utf8, value });
      for (const use of uses) if (use.value !== value) newTexts.push(use);
    }
    // `add` finds equal entries, so each kind must be final before any of it is added.
    for (const { value, point } of newTexts) point(pool.addUtf8(value));
    for (const index of this.pairs.keys()) pool.set(index, this.constant(index));
    for (const add of additions) add();
    for (const [index, constant] of this.constants) {
      if (constant.tag !== ConstantTag.nameAndType) pool.set(index, constant);
    }
  }
}

function note<Value>(all: Uses<Value>, index: number, use: Use<Value>): void {
  const uses = all.get(index);
  if (uses === undefined) all.set(index, [use]);
  else uses.push(use);
}

/** The use that gets the entry itself. */
function keeperOf<Value>(uses: Use<Value>[]): Use<Value> {
  return uses.find(({ isSame }) => isSame) ?? uses[0];
}
