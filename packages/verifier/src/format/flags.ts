// Which access flags go together (JVMS §4.1, §4.5, §4.6). Old versions are held to less.
import { Access } from '@zerospot/classfile/constants';
import { VerificationError } from '../errors.js';
import type { FormatContext } from './context.js';

const visibility = Access.public | Access.private | Access.protected;

function hasSeveralVisibilities(flags: number): boolean {
  const bits = flags & visibility;
  return (bits & (bits - 1)) !== 0;
}

function hasAll(flags: number, required: number): boolean {
  return (flags & required) === required;
}

function hex(flags: number): string {
  return `0x${flags.toString(16).toUpperCase()}`;
}

/** For the class itself, and for each entry of its InnerClasses. */
export function checkClassFlags(context: FormatContext, given: number): void {
  const { version, className } = context;
  if (version >= 53 && given & Access.module) {
    throw new VerificationError(
      'java/lang/NoClassDefFoundError',
      `${className} is not a class because access_flag ACC_MODULE is set`,
    );
  }
  const isInterface = (given & Access.interface) !== 0;
  const flags = isInterface && version < 50 ? given | Access.abstract : given;
  const barred = isInterface ? Access.super | Access.enum : Access.annotation;
  if (
    hasAll(flags, Access.abstract | Access.final) ||
    (isInterface && !(flags & Access.abstract)) ||
    (version >= 49 && flags & barred)
  ) {
    context.refuse(`Illegal class modifiers in class ${className}: ${hex(flags)}`);
  }
}

export function checkFieldFlags(context: FormatContext, flags: number): void {
  let illegal = hasSeveralVisibilities(flags) || hasAll(flags, Access.final | Access.volatile);
  if (context.file.accessFlags & Access.interface) {
    const barred = Access.transient | (context.version >= 49 ? Access.enum : 0);
    illegal ||= !hasAll(flags, Access.public | Access.static | Access.final) || !!(flags & barred);
  }
  if (illegal) {
    context.refuse(`Illegal field modifiers in class ${context.className}: ${hex(flags)}`);
  }
}

export function checkMethodFlags(context: FormatContext, name: string, flags: number): void {
  const { version, className } = context;
  if (name === '<clinit>') {
    if (version >= 51 && !(flags & Access.static)) context.fail('Method <clinit> is not static');
    return;
  }
  const inInterface = (context.file.accessFlags & Access.interface) !== 0;
  const legal = inInterface
    ? isLegalInInterface(flags, version)
    : !hasSeveralVisibilities(flags) && !(flags & barredInClass(name, flags, version));
  if (!legal) {
    context.refuse(`Method ${name} in class ${className} has illegal modifiers: ${hex(flags)}`);
  }
  if (inInterface && name === '<init>') context.fail('Interface cannot have a method named <init>');
}

function barredInClass(name: string, flags: number, version: number): number {
  if (name !== '<init>') return flags & Access.abstract ? barredIfAbstract(version) : 0;
  const always = Access.static | Access.final | Access.synchronized | Access.native;
  return always | Access.abstract | (version >= 49 ? Access.bridge : 0);
}

function barredIfAbstract(version: number): number {
  const always = Access.final | Access.native | Access.private | Access.static;
  if (version < 49) return always;
  return always | Access.synchronized | (version < 61 ? Access.strict : 0);
}

function isLegalInInterface(flags: number, version: number): boolean {
  if (version < 52 && !hasAll(flags, Access.public | Access.abstract)) return false;
  if (version < 49) return !(flags & (Access.static | Access.final | Access.native));
  const access = flags & visibility;
  const barred =
    flags & Access.abstract
      ? barredIfAbstract(version)
      : Access.native | Access.final | Access.synchronized;
  return (access === Access.public || access === Access.private) && !(flags & barred);
}
