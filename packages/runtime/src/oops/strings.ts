import type { Address, Ref } from '@zerospot/arena';
import { ArrayField, BasicType } from '@zerospot/arena/constants';
import { javaLang, nonNull } from '../utilities/java-error.js';
import type { Klass } from './klass.js';
import { hashOf, type TextEntry, TextMap } from './text-map.js';
import type { Universe } from './universe.js';

/** Few enough to pass as the arguments of one call. */
const CHUNK = 8192;

/** V8's limit on a string. */
const LONGEST_TEXT = 2 ** 29 - 24;

/** V8 knows at once that a string of single bytes has none. */
const NOT_LATIN_1 = /[\u0100-\uffff]/;

/** Converts strings between Java and JavaScript, and interns them (JVMS §5.1). */
export class Strings {
  /** The roots that hold the strings that constants name. */
  readonly literals = new Map<string, Address>();
  /** Those that only `String.intern` has seen, which may die. */
  readonly weak = new TextMap();
  /** The strings of a snapshot: a hash table of [hash, root] pairs, which needs no rebuilding. */
  archived: Int32Array = new Int32Array(2);
  /** The entries of `weak` whose strings may still be young. */
  private recent: TextEntry[] = [];
  private stringKlass: Klass | undefined = undefined;

  constructor(private readonly universe: Universe) {}

  /** A new String. It is Latin-1 whenever it fits, since `equals` compares coders first. */
  create(text: string): Ref {
    const { universe } = this;
    const { length } = text;
    const coder = NOT_LATIN_1.test(text) ? 1 : 0;
    const bytes = universe.objects.newArray(
      universe.klasses.primitive(BasicType.byte),
      length * (1 + coder),
    );
    const units = coder === 0 ? universe.arena.u8 : universe.arena.u16;
    const start = (bytes + ArrayField.elements) << (2 - coder);
    for (let index = 0; index < length; index++) units[start + index] = text.charCodeAt(index);

    this.stringKlass ??= universe.dictionary.bootClass('java/lang/String');
    const string = universe.objects.newInstance(this.stringKlass);
    universe.library.stringValue.set(universe, string, bytes);
    universe.library.stringCoder.set(universe, string, coder);
    return string;
  }

  /** Null for undefined. */
  createOrNull(text: string | undefined): Ref {
    return text === undefined ? 0 : this.create(text);
  }

  /** A `String[]`. */
  createArray(texts: readonly (string | undefined)[]): Ref {
    const strings = texts.map((text) => this.createOrNull(text));
    return this.universe.objects.newObjectArray('java/lang/String', strings);
  }

  /** Throws NullPointerException for null, and OutOfMemoryError if JavaScript cannot hold it. */
  read(string: Ref): string {
    const { universe } = this;
    const bytes = universe.library.stringValue.get(universe, nonNull(string));
    const coder = universe.library.stringCoder.get(universe, string);
    const units = coder === 0 ? universe.arena.u8 : universe.arena.u16;
    const start = (bytes + ArrayField.elements) << (2 - coder);
    const end = start + (universe.objects.length(bytes) >> coder);
    if (end - start > LONGEST_TEXT) {
      throw javaLang('OutOfMemoryError', 'Requested string length exceeds VM limit');
    }
    let text = '';
    for (let at = start; at < end; at += CHUNK) {
      const chunk = units.subarray(at, end - at < CHUNK ? end : at + CHUNK);
      text += String.fromCharCode.apply(undefined, chunk as unknown as number[]);
    }
    return text;
  }

  /** Undefined for null. */
  readOrUndefined(string: Ref): string | undefined {
    return string === 0 ? undefined : this.read(string);
  }

  /** The one String with this text. If there is none yet it is `candidate`, or else a new one. */
  intern(text: string, candidate: Ref = 0): Ref {
    let entry = this.weak.get(text);
    if (entry === undefined) {
      const root = this.rootOf(text);
      if (root !== undefined) return this.universe.arena.i32[root];
      this.weak.add((entry = { text, value: candidate || this.create(text) }));
      this.recent.push(entry);
    }
    return entry.value;
  }

  /** The address of a root that holds the interned String for good. */
  literal(text: string): Address {
    let root = this.rootOf(text);
    if (root === undefined) {
      root = this.universe.heap.newRoot(this.weak.get(text)?.value ?? this.create(text));
      this.weak.delete(text);
      this.literals.set(text, root);
    }
    return root;
  }

  /** Follows the weak entries through a collection. A young one looks only at those that can move. */
  sweep(forward: (ref: Ref) => Ref, isFull: boolean): void {
    this.recent = (isFull ? this.weak.entries() : this.recent).filter((entry) => {
      const before = entry.value;
      const after = (entry.value = forward(before));
      if (after === 0) this.weak.delete(entry.text);
      return after !== 0 && (isFull || after !== before);
    });
  }

  /** Keeps every interned string for good, and returns the table for `archived`. */
  archive(): Int32Array {
    for (const { text } of this.weak.entries()) this.literal(text);
    const table = new Int32Array(2 ** Math.ceil(Math.log2(3 * this.literals.size + 4)));
    const mask = table.length - 2;
    for (const [text, root] of this.literals) {
      const hash = hashOf(text);
      let entry = hash & mask;
      while (table[entry + 1] !== 0) entry = (entry + 2) & mask;
      table.set([hash, root], entry);
    }
    return table;
  }

  private rootOf(text: string): Address | undefined {
    const known = this.literals.get(text);
    if (known !== undefined) return known;
    const { archived } = this;
    const mask = archived.length - 2;
    const hash = hashOf(text);
    for (let entry = hash & mask; archived[entry + 1] !== 0; entry = (entry + 2) & mask) {
      const root = archived[entry + 1];
      if (archived[entry] === hash && this.read(this.universe.arena.i32[root]) === text) {
        this.literals.set(text, root);
        return root;
      }
    }
    return undefined;
  }
}
