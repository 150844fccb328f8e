import type { Ref } from '@zerospot/arena';
import { type Handle, JavaCalls, type JavaThread, nonNull, type Routine } from '@zerospot/runtime';
import type { Bridge } from './bridge.js';
import { fromLeaf } from './from-java.js';
import type { Container } from './value-types.js';

const COLLECTION = 'java/util/Collection';
const MAP = 'java/util/Map';
const ENTRY = 'java/util/Map$Entry';
const GETS_OBJECT = '()Ljava/lang/Object;';

/** A Java object that holds others, and the JavaScript one that stands for it. */
interface Pair {
  readonly source: Handle;
  readonly copy: Container;
}

/**
 * Copies nested collections, maps and arrays to JavaScript's own. Each is made when it is first met
 * and filled later, so that cycles are kept and no depth is too great.
 */
export class PlainCopy {
  /** By identity hash, since calls to Java move objects. */
  private readonly known = new Map<number, Pair[]>();
  private readonly unfilled: Pair[] = [];

  constructor(
    private readonly bridge: Bridge,
    private readonly thread: JavaThread,
  ) {}

  *of(object: Ref): Routine<unknown> {
    const result = this.meet(object);
    for (let pair = this.unfilled.pop(); pair; pair = this.unfilled.pop()) yield* this.fill(pair);
    return result;
  }

  private meet(object: Ref): unknown {
    if (object === 0) return null;
    const copy = this.emptyCopy(object);
    if (!copy) return fromLeaf(this.bridge, object);
    const hash = this.thread.vm.objects.identityHash(object);
    const alike = this.known.get(hash) ?? [];
    const met = alike.find(({ source }) => source.ref === object);
    if (met) return met.copy;
    const pair = { source: this.thread.handle(object), copy };
    this.known.set(hash, [...alike, pair]);
    this.unfilled.push(pair);
    return copy;
  }

  private emptyCopy(object: Ref): Container | undefined {
    const { component } = this.thread.vm.objects.klassOf(object);
    if (component) return component.isPrimitive ? undefined : [];
    if (this.is(object, MAP)) return new Map();
    if (this.is(object, COLLECTION)) return this.is(object, 'java/util/Set') ? new Set() : [];
    return this.is(object, ENTRY) ? [] : undefined;
  }

  private *fill({ source, copy }: Pair): Routine {
    const { thread } = this;
    const { objects } = thread.vm;
    if (this.is(source.ref, ENTRY) && Array.isArray(copy) && !this.is(source.ref, COLLECTION)) {
      for (const name of ['getKey', 'getValue']) {
        copy.push(this.meet(yield* this.call(source.ref, ENTRY, name, GETS_OBJECT)));
      }
      return;
    }
    let array = source.ref;
    if (copy instanceof Map) array = yield* this.call(array, MAP, 'entrySet', '()Ljava/util/Set;');
    if (!objects.klassOf(nonNull(array)).isArray) {
      array = yield* this.call(array, COLLECTION, 'toArray', '()[Ljava/lang/Object;');
    }
    const elements = thread.handle(nonNull(array));
    for (let index = 0; index < objects.length(elements.ref); index++) {
      const element = (): Ref => objects.element(elements.ref, index);
      if (copy instanceof Map) {
        const key = this.meetKey(copy, yield* this.call(element(), ENTRY, 'getKey', GETS_OBJECT));
        copy.set(key, this.meet(yield* this.call(element(), ENTRY, 'getValue', GETS_OBJECT)));
      } else if (copy instanceof Set) copy.add(this.meetKey(copy, element()));
      else copy.push(this.meet(element()));
    }
    elements.ref = 0;
  }

  /** Keys that only Java tells apart, such as 1 and 1.0, must not become one: the later stays Java's. */
  private meetKey(copy: Set<unknown> | Map<unknown, unknown>, key: Ref): unknown {
    const plain = this.meet(key);
    return key !== 0 && copy.has(plain) ? this.bridge.refer(key) : plain;
  }

  private is(object: Ref, className: string): boolean {
    const { objects, dictionary } = this.thread.vm;
    return objects.isInstance(object, dictionary.bootClass(className));
  }

  private call(object: Ref, owner: string, name: string, descriptor: string): Routine<Ref> {
    return JavaCalls.callVirtual(this.thread, owner, name, descriptor, [object]);
  }
}
