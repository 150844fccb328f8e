import type { Address, Arena, Ref } from './arena.js';
import { ArrayField, BasicType, KlassField, KlassFlag, ObjectField } from './constants.js';

/** What the interpreters and the collector need to know of a class. */
export interface KlassShape {
  /** A positive even number that no other class or interface call has. */
  readonly selector: number;
  readonly flags?: number;
  /** The superclass's record; Object's for interfaces and arrays. */
  readonly superKlass?: Address;
  /** In units, with the header. */
  readonly instanceSize?: number;
  readonly referenceOffsets?: readonly number[];
  readonly vtableLength?: number;
  readonly element?: { readonly type: BasicType; readonly klass: Address };
}

/** log2 of the size in bytes of an array element. */
export function elementShiftOf(type: BasicType): number {
  // The primitives' codes were chosen so that their low two bits say this.
  return type === BasicType.object ? 2 : type & 3;
}

/** The size in units of an array. It may exceed an int32. */
export function arraySize(elementShift: number, length: number): number {
  return ArrayField.elements + 2 * Math.ceil((length * (1 << elementShift)) / 8);
}

/** The size in units of any object but a mirror. */
export function objectSize({ i32 }: Arena, object: Ref): number {
  const klass = i32[object + ObjectField.klass];
  return i32[klass + KlassField.flags] & KlassFlag.array
    ? arraySize(i32[klass + KlassField.elementShift], i32[object + ArrayField.length])
    : i32[klass + KlassField.instanceSize];
}

/** Allocates and fills a Klass record. */
export function newKlassRecord(arena: Arena, shape: KlassShape): Address {
  const { i32, metadata } = arena;
  const { element, superKlass, referenceOffsets = [] } = shape;
  const klass = metadata.allocate(KlassField.vtable + (shape.vtableLength ?? 0));
  let flags = shape.flags ?? 0;
  if (element) {
    flags |= KlassFlag.array | KlassFlag.plainClone;
    if (element.type === BasicType.object) flags |= KlassFlag.objectArray;
    i32[klass + KlassField.elementShift] = elementShiftOf(element.type);
    i32[klass + KlassField.elementKlass] = element.klass;
    i32[klass + KlassField.byteMask] = element.type === BasicType.boolean ? 1 : 0xff;
    if (element.klass !== 0) i32[element.klass + KlassField.arrayKlass] = klass;
  }
  i32[klass + KlassField.flags] = flags;
  i32[klass + KlassField.selector] = shape.selector;
  i32[klass + KlassField.instanceSize] = ((shape.instanceSize ?? ObjectField.first) + 1) & ~1;

  if (referenceOffsets.length > 0) {
    const offsets = metadata.allocate(1 + referenceOffsets.length);
    i32[offsets] = referenceOffsets.length;
    i32.set(referenceOffsets, offsets + 1);
    i32[klass + KlassField.referenceOffsets] = offsets;
  }

  let depth: number = KlassField.display;
  for (; superKlass && depth < KlassField.vtable && i32[superKlass + depth] !== 0; depth++) {
    i32[klass + depth] = i32[superKlass + depth];
  }
  if (depth < KlassField.vtable && !(flags & (KlassFlag.array | KlassFlag.interface))) {
    i32[klass + depth] = klass;
    i32[klass + KlassField.superCheckOffset] = depth;
  }
  return klass;
}

/** The value under `selector` in a class's table, or -1 if it has none yet. */
export function lookUpSelector(i32: Int32Array, klass: Address, selector: number): number {
  const start = selector & i32[klass + KlassField.selectorMask];
  for (let entry = i32[klass + KlassField.selectorTable] + start; ; entry += 2) {
    const key = i32[entry];
    if (key === selector) return i32[entry + 1];
    // What a forged reference leads to may lie outside the arena, and read as undefined.
    if (!key) return -1;
  }
}

/** 1 if `klass` is a subtype of `target`, 0 if not, and -1 if only the runtime can tell. */
export function quickSubtypeCheck(i32: Int32Array, klass: Address, target: Address): number {
  if (klass === target) return 1;
  const offset = i32[target + KlassField.superCheckOffset];
  if (offset !== 0) return i32[klass + offset] === target ? 1 : 0;
  return lookUpSelector(i32, klass, i32[target + KlassField.selector]);
}

/** How far past its home an entry may lie. One more pair, always empty, ends every probe. */
const PROBE_UNITS = 6;

function insert(
  i32: Int32Array,
  table: Address,
  mask: number,
  key: number,
  value: number,
): boolean {
  const home = table + (key & mask);
  for (let entry = home; entry <= home + PROBE_UNITS; entry += 2) {
    if (i32[entry] === 0 || i32[entry] === key) {
      // Other OS threads may be reading: the key publishes the value.
      i32[entry + 1] = value;
      i32[entry] = key;
      return true;
    }
  }
  return false;
}

/** Enters a selector in a class's table, which grows to keep probes short. */
export function setSelector(arena: Arena, klass: Address, selector: number, value: number): void {
  const { i32 } = arena;
  const oldTable = i32[klass + KlassField.selectorTable];
  const oldMask = i32[klass + KlassField.selectorMask];
  if (oldTable !== 0 && insert(i32, oldTable, oldMask, selector, value)) return;

  for (let mask = (oldMask * 2) | 14; ; mask = (mask * 2) | 2) {
    const table = arena.metadata.allocate(mask + PROBE_UNITS + 4);
    let fits = insert(i32, table, mask, selector, value);
    for (let old = oldTable; fits && old <= oldTable + oldMask + PROBE_UNITS; old += 2) {
      if (i32[old] !== 0) fits = insert(i32, table, mask, i32[old], i32[old + 1]);
    }
    if (fits) {
      // A reader that pairs the old mask with the new table only misses, and asks again.
      i32[klass + KlassField.selectorTable] = table;
      i32[klass + KlassField.selectorMask] = mask;
      return;
    }
  }
}

/** The selectors in a class's table, each with its value. */
export function selectorsOf(i32: Int32Array, klass: Address): [number, number][] {
  const table = i32[klass + KlassField.selectorTable];
  const last = table + i32[klass + KlassField.selectorMask] + PROBE_UNITS;
  const entries: [number, number][] = [];
  for (let entry = table; entry <= last; entry += 2) {
    if (i32[entry] !== 0) entries.push([i32[entry], i32[entry + 1]]);
  }
  return entries;
}

/** Empties a class's table. No thread may be running. */
export function clearSelectors({ i32 }: Arena, klass: Address): void {
  const table = i32[klass + KlassField.selectorTable];
  i32.fill(0, table, table + i32[klass + KlassField.selectorMask] + PROBE_UNITS + 2);
}
