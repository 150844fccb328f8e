import { types } from 'node:util';
import { ArrayCopy } from './array-copy.js';
import { ObjectReference } from './references.js';
import type { Root, Roots } from './roots.js';
import { elementTypeOf } from './value-types.js';

/** Conversion recurses, and this much leaves most of JavaScript's stack free. */
const MAXIMUM_DEPTH = 256;

/**
 * Values on their way to Java, as they were when JavaScript gave them. A Java thread converts them
 * later, and by then the caller may have reused a buffer or released an object.
 */
export class Capture {
  /** Arrays, Sets and Maps are copied. A typed array is an ArrayCopy, and a Java object a Root. */
  readonly values: readonly unknown[];
  private readonly held: Root[] = [];

  /** @throws TypeError */
  constructor(
    private readonly roots: Roots,
    values: readonly unknown[],
  ) {
    try {
      this.values = values.map((value) => this.take(value, 0));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Lets go of the Java objects. */
  close(): void {
    for (const root of this.held.splice(0)) root.drop();
  }

  private take(value: unknown, depth: number): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof ObjectReference) {
      const root = this.roots.of(value);
      if (!root) {
        throw new TypeError(`This ${value.className} has been released, or is of another VM`);
      }
      this.held.push(root.hold());
      return root;
    }
    const elementType = elementTypeOf(value);
    if (elementType) return new ArrayCopy(value as ArrayBufferView, elementType);
    if (depth === MAXIMUM_DEPTH) {
      throw new TypeError(`A value for Java holds itself, or is nested over ${MAXIMUM_DEPTH} deep`);
    }
    const take = (part: unknown): unknown => this.take(part, depth + 1);
    if (Array.isArray(value)) return Array.from(value, take);
    if (types.isSet(value)) return new Set(Array.from(value, take));
    if (!types.isMap(value)) return value;
    return new Map(Array.from(value, ([key, entry]) => [take(key), take(entry)]));
  }
}
