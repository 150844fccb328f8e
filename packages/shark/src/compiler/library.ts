/** What Shark knows of the JDK's class library. Without it code is only slower. */
import { Access } from '@zerospot/classfile/constants';
import type { Field, Klass, Method } from '@zerospot/runtime';
import type { MethodData } from '../method-data.js';

const STABLE = 'Ljdk/internal/vm/annotation/Stable;';
const FORCE_INLINE = 'Ljdk/internal/vm/annotation/ForceInline;';
const DONT_INLINE = 'Ljdk/internal/vm/annotation/DontInline;';

/** Final fields that the library or the VM changes all the same. */
const CHANGING = new Set([
  'java/lang/System.in',
  'java/lang/System.out',
  'java/lang/System.err',
  'java/lang/invoke/CallSite.target',
  'java/lang/invoke/MethodHandle.form',
]);

/** Classes whose final fields reflection refuses to set, or that nobody may expect to change. */
const TRUSTED =
  /^java\/lang\/(invoke\/|(String|Boolean|Byte|Character|Short|Integer|Long|Float|Double)$)|^java\/util\/concurrent\/atomic\/Atomic\w+FieldUpdater\$/;

/** Natives that neither call Java, block nor look at the stack, and that change nothing if they throw. */
const LEAF_NATIVES = new RegExp(
  `^(${[
    'java/lang/StrictMath.\\w+',
    'java/lang/Object.hashCode',
    'java/lang/System.(nanoTime|currentTimeMillis|identityHashCode|arraycopy)',
    'java/lang/Class.(isAssignableFrom|isInstance)',
    'java/lang/String.intern',
    'java/lang/Thread.holdsLock',
    'java/lang/Runtime.availableProcessors',
    'java/lang/ref/Reference.clear0',
    'java/lang/reflect/Array.(newArray|get|set)',
    'java/util/zip/(CRC32|Adler32).update\\w*',
    'jdk/internal/misc/VM.getNanoTimeAdjustment',
    'jdk/internal/misc/Unsafe.(copyMemory0|setMemory0)',
  ].join('|')})\\(`,
);

const BOXING = new Set([
  'java/lang/Integer.valueOf(I)Ljava/lang/Integer;',
  'java/lang/Long.valueOf(J)Ljava/lang/Long;',
]);

export const GET_CALLER_CLASS = 'jdk/internal/reflect/Reflection.getCallerClass()Ljava/lang/Class;';

/** Whether a class is sure to be no part of reflection, whose frames `getCallerClass` passes over. */
export const isPlainCaller = ({ name }: Klass): boolean =>
  !/^(java\/lang|jdk\/internal)\/(reflect|invoke)\//.test(name);

/** The field in which a method's result has its argument, if the method makes a box. */
export function boxedField({ key, method }: MethodData): Field | undefined {
  return BOXING.has(key) ? method.holder.findField('value', method.descriptor[1]) : undefined;
}

function isAnnotated({ holder, member }: Field | Method, descriptor: string): boolean {
  const annotations = holder.isPrivileged && member?.attribute('RuntimeVisibleAnnotations');
  return (annotations || []).some(({ typeIndex }) => holder.pool.utf8(typeIndex) === descriptor);
}

/** Whether a field keeps its value once its object has been made, or its class initialised. */
export function isTrulyFinal({ holder, name, accessFlags, isStatic }: Field): boolean {
  if (!(accessFlags & Access.final) || CHANGING.has(`${holder.name}.${name}`)) return false;
  // Before version 53, any method of the class may store to a final field (JVMS §6.5 putstatic).
  if (isStatic) return holder.isInitialized;
  return (
    holder.isHidden || holder.superclass?.name === 'java/lang/Record' || TRUSTED.test(holder.name)
  );
}

/** Whether a field, and each element of an array in it, keeps its value once that is not zero. */
export const isStable = (field: Field): boolean => isAnnotated(field, STABLE);

export const mustInline = (method: Method): boolean => isAnnotated(method, FORCE_INLINE);

export const mustNotInline = (method: Method): boolean => isAnnotated(method, DONT_INLINE);

/** @param key As `MethodData.key`. */
export const isLeafNative = (key: string): boolean => LEAF_NATIVES.test(key);
