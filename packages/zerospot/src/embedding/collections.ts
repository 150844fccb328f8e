import { Access } from '@zerospot/classfile/constants';
import type { Klass, Vm } from '@zerospot/runtime';
import type { JavaType } from './java-type.js';
import type { Container } from './value-types.js';

const OTHER_COLLECTIONS = [
  'java/util/LinkedList',
  'java/util/TreeSet',
  'java/util/concurrent/LinkedBlockingDeque',
];
const FOR_ARRAY = ['java/util/ArrayList', 'java/util/LinkedHashSet', ...OTHER_COLLECTIONS];
const FOR_SET = ['java/util/LinkedHashSet', 'java/util/ArrayList', ...OTHER_COLLECTIONS];
const FOR_MAP = [
  'java/util/LinkedHashMap',
  'java/util/TreeMap',
  'java/util/concurrent/ConcurrentHashMap',
  'java/util/concurrent/ConcurrentSkipListMap',
];

/**
 * The class of collection or map to make where Java wants a `target`: one of the usual ones, or else
 * the target itself. Rank 0 is the value's own kind, and a higher rank is less natural.
 */
export function collectionFor(
  vm: Vm,
  value: Container,
  target: Klass,
): { readonly klass: Klass; readonly rank: number } | undefined {
  const isMap = value instanceof Map;
  const names = isMap ? FOR_MAP : value instanceof Set ? FOR_SET : FOR_ARRAY;
  const isOfKind = target.isSubtypeOf(
    vm.dictionary.bootClass(isMap ? 'java/util/Map' : 'java/util/Collection'),
  );
  for (const [rank, name] of names.entries()) {
    const klass = vm.dictionary.bootClass(name);
    if (klass.isSubtypeOf(target)) return { klass, rank };
    if (!isOfKind) return undefined;
  }
  const isConcrete = !(target.accessFlags & Access.abstract);
  const canMake =
    isConcrete && (target.findMethod('<init>', '()V')?.accessFlags ?? 0) & Access.public;
  return canMake ? { klass: target, rank: names.length } : undefined;
}

/** The type of a collection's elements or a map's keys, at index 0, or of a map's values, at 1. */
export function partType(vm: Vm, { klass, typeArguments }: JavaType, index: number): JavaType {
  // Only in the class library do a collection's type parameters surely mean that.
  const declared = klass.loader.isBoot ? typeArguments?.[index] : undefined;
  return declared ?? { klass: vm.dictionary.bootClass('java/lang/Object') };
}
