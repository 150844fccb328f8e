import type { Address } from '@zerospot/arena';
import type { Resolution } from '@zerospot/interpreter';
import type { Field } from './field.js';
import type { Klass } from './klass.js';
import type { Method } from './method.js';

/** What one class's symbolic references have resolved to. Each is resolved once (JVMS §5.4.3). */
export class ConstantPoolCache {
  /** What instructions have become, by `index << 8 | opcode`, where any other would become the same. */
  readonly instructions = new Map<number, Resolution>();
  /** The roots that hold its method types, method handles and dynamic constants, by index. */
  readonly roots = new Map<number, Address>();
  readonly resolved = new Map<number, Klass | Field | Method>();
  /** The roots of the LinkageErrors to repeat, by index or, for a call site, by negated bcp. */
  failures: Map<number, Address> | undefined = undefined;

  /** The class at `index`, if that is resolved. */
  knownClass(index: number): Klass | undefined {
    return this.resolved.get(index) as Klass | undefined;
  }
}
