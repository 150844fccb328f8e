import type { ConstantPool } from '../constant-pool.js';
import { ConstantTag } from '../constants.js';
import { ClassFormatError } from '../errors.js';

/** The most characters in a listing. A small file can name one long string millions of times. */
export const maxListingLength = 64 * 1024 * 1024;

const tagNames: Record<ConstantTag, string> = {
  [ConstantTag.invalid]: 'invalid',
  [ConstantTag.utf8]: 'Utf8',
  [ConstantTag.integer]: 'Integer',
  [ConstantTag.float]: 'Float',
  [ConstantTag.long]: 'Long',
  [ConstantTag.double]: 'Double',
  [ConstantTag.class]: 'Class',
  [ConstantTag.string]: 'String',
  [ConstantTag.fieldref]: 'Fieldref',
  [ConstantTag.methodref]: 'Methodref',
  [ConstantTag.interfaceMethodref]: 'InterfaceMethodref',
  [ConstantTag.nameAndType]: 'NameAndType',
  [ConstantTag.methodHandle]: 'MethodHandle',
  [ConstantTag.methodType]: 'MethodType',
  [ConstantTag.dynamic]: 'Dynamic',
  [ConstantTag.invokeDynamic]: 'InvokeDynamic',
  [ConstantTag.module]: 'Module',
  [ConstantTag.package]: 'Package',
};

const referenceKindNames = [
  'getField',
  'getStatic',
  'putField',
  'putStatic',
  'invokeVirtual',
  'invokeStatic',
  'invokeSpecial',
  'newInvokeSpecial',
  'invokeInterface',
];

/** What could break a line, drive a terminal or reorder the text around it. */
const unprintable = /[\\"\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const shortEscapes: Partial<Record<string, string>> = {
  '\\': '\\\\',
  '"': '\\"',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
};

function escapeCharacter(character: string): string {
  const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return shortEscapes[character] ?? character.split('').map(escapeUnit).join('');
}

/** The shortest decimal that `round` takes back to the same value. */
function decimal(value: number, round = (exact: number) => exact): string {
  if (!Number.isFinite(value)) return String(value);
  if (Object.is(value, -0)) return '-0.0';
  let digits = 1;
  while (round(Number(value.toPrecision(digits))) !== value) digits++;
  const text = String(Number(value.toPrecision(digits)));
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** Indented lines of text about one class, and the text of its constants. */
export class Listing {
  private readonly lines: string[] = [];
  private indent = '';
  private lineCharacters = 0;
  private constantCharacters = 0;

  constructor(readonly pool: ConstantPool) {}

  /** Adds a line, and under it those that `nested` adds. */
  line(text: string, nested?: () => void): void {
    const { indent } = this;
    this.lineCharacters = withinLimit(this.lineCharacters + indent.length + text.length + 1);
    this.lines.push(text && indent + text);
    this.indent = `${indent}  `;
    nested?.();
    this.indent = indent;
  }

  /** Text from the class file, made safe to print. */
  escape(text: string): string {
    const escaped = text.replace(unprintable, escapeCharacter);
    this.constantCharacters = withinLimit(this.constantCharacters + escaped.length);
    return escaped;
  }

  utf8(index: number): string {
    return this.escape(this.pool.utf8(index));
  }

  className(index: number): string {
    return this.escape(this.pool.className(index));
  }

  tagName(index: number): string {
    return tagNames[this.pool.tag(index)];
  }

  /** A constant's kind and value. */
  typedConstant(index: number): string {
    return `${this.tagName(index)} ${this.constant(index)}`;
  }

  /** A constant's value, with the constants that it refers to spelled out. */
  constant(index: number): string {
    const { pool } = this;
    const constant = pool.get(index);
    switch (constant.tag) {
      case ConstantTag.utf8:
        return this.escape(constant.value);
      case ConstantTag.integer:
        return String(constant.value);
      case ConstantTag.float:
        return `${decimal(constant.value, Math.fround)}f`;
      case ConstantTag.long:
        return `${constant.value}L`;
      case ConstantTag.double:
        return `${decimal(constant.value)}d`;
      case ConstantTag.class:
        return this.className(index);
      case ConstantTag.module:
        return this.escape(pool.moduleName(index));
      case ConstantTag.package:
        return this.escape(pool.packageName(index));
      case ConstantTag.string:
        return `"${this.escape(pool.string(index))}"`;
      case ConstantTag.fieldref:
      case ConstantTag.methodref:
      case ConstantTag.interfaceMethodref: {
        const { className, name, descriptor } = pool.memberReference(index);
        return this.escape(`${className}.${name}:${descriptor}`);
      }
      case ConstantTag.nameAndType: {
        const { name, descriptor } = pool.nameAndType(index);
        return this.escape(`${name}:${descriptor}`);
      }
      case ConstantTag.methodHandle: {
        const { referenceKind, referenceIndex } = pool.methodHandle(index);
        const kind = referenceKindNames[referenceKind - 1] ?? referenceKind;
        return `REF_${kind} ${this.constant(referenceIndex)}`;
      }
      case ConstantTag.methodType:
        return this.escape(pool.methodType(index));
      case ConstantTag.dynamic:
      case ConstantTag.invokeDynamic: {
        const { bootstrapMethodIndex, name, descriptor } = pool.dynamic(index);
        return this.escape(`#${bootstrapMethodIndex}:${name}:${descriptor}`);
      }
    }
  }

  toString(): string {
    return this.lines.join('\n');
  }
}

function withinLimit(length: number): number {
  if (length <= maxListingLength) return length;
  throw new ClassFormatError(`Listing longer than ${maxListingLength} characters`, 0);
}
