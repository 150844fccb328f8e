import type { Ref } from '@zerospot/arena';
import { KlassField, KlassFlag, ObjectField } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import type { Harness } from './harness.js';
import { JavaException } from './java-exception.js';

/** A native method. It gets the receiver first; a long is a bigint, and all else a number. */
export type HarnessNative = (...values: never[]) => JavaValue | void;

function arraycopy(harness: Harness, ...values: number[]): void {
  const { classes, heap } = harness;
  const [source, from, target, to, count] = values;
  if (source === 0 || target === 0) throw new JavaException('NullPointerException');
  const [sourceClass, targetClass] = [classes.of(source), classes.of(target)];
  const { element } = targetClass;
  if (!(element ? sourceClass.element : sourceClass === targetClass && !targetClass.file)) {
    throw new JavaException('ArrayStoreException', sourceClass.name);
  }
  const [read, written] = [heap.elements(source), heap.elements(target)];
  if (Math.min(from, to, count, read.length - from - count, written.length - to - count) < 0) {
    throw new JavaException('ArrayIndexOutOfBoundsException');
  }
  const isBackward = source === target && from < to;
  for (let done = 0; done < count; done++) {
    const index = isBackward ? count - 1 - done : done;
    const value = read[from + index];
    if (element && value !== 0 && !classes.of(value as Ref).isSubtypeOf(element)) {
      throw new JavaException('ArrayStoreException', classes.of(value as Ref).name);
    }
    written[to + index] = value;
  }
}

/** What the built-in methods do when their entries cannot finish. */
export function builtInNatives(harness: Harness): Record<string, HarnessNative> {
  const { i32 } = harness.arena;
  const hash = (object: Ref): number => object && (i32[object + ObjectField.hash] ||= object);
  return {
    'java/lang/Object.hashCode()I': hash,
    'java/lang/Object.getClass()Ljava/lang/Class;': (object: Ref) =>
      harness.classes.of(object).mirror,
    'java/lang/Object.clone()Ljava/lang/Object;': (object: Ref) => {
      const { address, name } = harness.classes.of(object);
      if (i32[address + KlassField.flags] & KlassFlag.plainClone) return harness.heap.clone(object);
      throw new JavaException('CloneNotSupportedException', name);
    },
    'java/lang/System.identityHashCode(Ljava/lang/Object;)I': hash,
    'java/lang/System.arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V': (...values: number[]) =>
      arraycopy(harness, ...values),
  };
}
