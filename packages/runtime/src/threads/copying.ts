import type { Ref } from '@zerospot/arena';
import { ArrayField, KlassField, KlassFlag } from '@zerospot/arena/constants';
import type { Klass } from '../oops/klass.js';
import { isCloneable } from '../oops/klass-table.js';
import { type JavaError, javaLang, nonNull } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import type { JavaThread } from './java-thread.js';

function storeError(message: string): JavaError {
  return javaLang('ArrayStoreException', `arraycopy: ${message}`);
}

function boundsError(message: string): JavaError {
  return javaLang('ArrayIndexOutOfBoundsException', `arraycopy: ${message}`);
}

/** What HotSpot's messages call an array with such elements. */
function kindOf(component: Klass): string {
  return component.isPrimitive ? component.name : 'object array';
}

function checkTypes(from: Klass, to: Klass): void {
  if (!from.component) throw storeError(`source type ${from.externalName} is not an array`);
  if (!to.component) throw storeError(`destination type ${to.externalName} is not an array`);
  if (from === to) return;
  const [source, target] = [kindOf(from.component), kindOf(to.component)];
  if (source !== target) {
    throw storeError(`type mismatch: can not copy ${source}[] into ${target}[]`);
  }
}

function elementError(from: Klass, to: Klass): JavaError {
  const [source, target] = [from.externalName, to.externalName];
  return storeError(
    to.isSubtypeOf(from)
      ? `element type mismatch: can not cast one of the elements of ${source}[] ` +
          `to the type of the destination array, ${target}`
      : `type mismatch: can not copy ${source}[] into ${target}[]`,
  );
}

function rangeError(
  component: Klass,
  count: number,
  sides: readonly (readonly [name: string, index: number, length: number])[],
): JavaError {
  const negative = sides.find(([, index]) => index < 0);
  if (!negative && count < 0) return boundsError(`length ${count} is negative`);
  const [side, index, length] =
    negative ?? sides.find(([, index, length]) => index + count > length)!;
  const what = negative ? `${side} index ${index}` : `last ${side} index ${index + count}`;
  return boundsError(`${what} out of bounds for ${kindOf(component)}[${length}]`);
}

/** What the interpreters' own entry leaves: faults, and elements whose types must be checked. */
export function arraycopy(
  { vm }: JavaThread,
  source: Ref,
  sourceIndex: number,
  target: Ref,
  targetIndex: number,
  count: number,
): void {
  const { objects, arena } = vm;
  const from = objects.klassOf(nonNull(source));
  const to = objects.klassOf(nonNull(target));
  checkTypes(from, to);
  const [given, wanted] = [from.component!, to.component!];

  const sourceLength = objects.length(source);
  const targetLength = objects.length(target);
  const isWithin = sourceIndex + count <= sourceLength && targetIndex + count <= targetLength;
  if ((sourceIndex | targetIndex | count) < 0 || !isWithin) {
    throw rangeError(given, count, [
      ['source', sourceIndex, sourceLength],
      ['destination', targetIndex, targetLength],
    ]);
  }

  const shift = arena.i32[from.address + KlassField.elementShift];
  const start = (source + ArrayField.elements) * 4 + (sourceIndex << shift);
  const destination = (target + ArrayField.elements) * 4 + (targetIndex << shift);
  if (shift < 2) {
    arena.u8.copyWithin(destination, start, start + (count << shift));
  } else if (given.isSubtypeOf(wanted)) {
    objects.copyUnits(start / 4, destination / 4, count << (shift - 2));
    if (!given.isPrimitive) arena.dirtyCards(destination / 4, count);
  } else {
    for (let index = 0; index < count; index++) {
      const element = objects.element(source, sourceIndex + index);
      if (element !== 0 && !objects.isInstance(element, wanted)) throw elementError(given, wanted);
      objects.setElement(target, targetIndex + index, element);
    }
  }
}

/** `Object.clone`, where the entry could not. */
export function clone(thread: JavaThread, self: Ref): Ref | Routine<Ref> {
  const { objects } = thread.vm;
  const klass = objects.klassOf(self);
  if (!isCloneable(klass) || klass.flags & KlassFlag.anyReference) {
    throw javaLang('CloneNotSupportedException', klass.externalName);
  }
  const copy = objects.copy(self);
  return klass.flags & KlassFlag.hasFinalizer ? withFinalizer(thread, copy) : copy;
}

function* withFinalizer(thread: JavaThread, object: Ref): Routine<Ref> {
  const kept = thread.handle(object);
  yield* thread.vm.library.registerFinalizer?.(thread, object) ?? [];
  return kept.ref;
}
