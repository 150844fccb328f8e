import type { ClassFile, Member } from '../class-file.js';
import type { ConstantPool } from '../constant-pool.js';
import { Access } from '../constants.js';
import { javaTypeName, parseMethodDescriptor } from '../descriptors.js';
import type { Instruction } from '../instructions.js';
import { printAttributes } from './attributes.js';
import { type FlagOwner, flagWords } from './flags.js';
import { instructionText } from './instructions.js';
import { Listing } from './listing.js';

/**
 * A class as text, in the manner of `javap -v -p`. Control characters in it are escaped.
 * @param options `constants: false` leaves out the table of the constant pool.
 * @throws ClassFormatError if a part of the class is malformed.
 */
export function printClass(file: ClassFile, { constants = true } = {}): string {
  const out = new Listing(file.pool);
  out.line(classHeading(out, file), () => {
    out.line(`version: ${file.majorVersion}.${file.minorVersion}`);
    out.line(flagsLine(file.accessFlags, 'class'));
  });
  if (constants) out.line('Constant pool:', () => printPool(out));
  out.line('{', () => {
    [...file.fields, ...file.methods].forEach((member, at) => {
      if (at > 0) out.line('');
      printMember(out, member);
    });
  });
  out.line('}');
  printAttributes(out, file);
  return out.toString();
}

/**
 * One method as text, with its code and other attributes. It prints a field too.
 * @throws ClassFormatError if a part of it is malformed.
 */
export function printMethod(method: Member): string {
  const out = new Listing(method.pool);
  printMember(out, method);
  return out.toString();
}

/** An instruction on one line, without its bci. Given the pool, it also spells out its constant. */
export function printInstruction(instruction: Instruction, pool?: ConstantPool): string {
  return instructionText(instruction, pool && new Listing(pool));
}

/** Flags that are not modifiers in Java source. */
const notInSource = /^(super|interface|annotation|enum|module|synthetic|bridge|varargs)$/;

function modifiers(flags: number, owner: FlagOwner): string[] {
  return flagWords(flags, owner).filter((word) => !notInSource.test(word));
}

function flagsLine(flags: number, owner: FlagOwner): string {
  return [`flags: (0x${flags.toString(16).padStart(4, '0')})`, ...flagWords(flags, owner)].join(
    ' ',
  );
}

function classHeading(out: Listing, file: ClassFile): string {
  const { accessFlags, name, superName, interfaceNames } = file;
  const dotted = (className: string): string => out.escape(className.replaceAll('/', '.'));
  if (accessFlags & Access.module) return dotted(name);
  const isInterface = (accessFlags & Access.interface) !== 0;
  const words = modifiers(isInterface ? accessFlags & ~Access.abstract : accessFlags, 'class');
  words.push(isInterface ? 'interface' : 'class', dotted(name));
  if (superName !== undefined && superName !== 'java/lang/Object')
    words.push('extends', dotted(superName));
  if (interfaceNames.length > 0) {
    words.push(isInterface ? 'extends' : 'implements', interfaceNames.map(dotted).join(', '));
  }
  return words.join(' ');
}

function printPool(out: Listing): void {
  for (const [index] of out.pool.entries()) {
    out.line(
      `${`#${index}`.padStart(5)} = ${out.tagName(index).padEnd(18)} ${out.constant(index)}`,
    );
  }
}

function printMember(out: Listing, member: Member): void {
  const { accessFlags, name, descriptor } = member;
  const owner = member.location === 'field' ? 'field' : 'method';
  const words = modifiers(accessFlags, owner);
  if (owner === 'field') {
    words.push(javaTypeName(descriptor), name);
  } else {
    const { parameters, returns } = parseMethodDescriptor(descriptor);
    words.push(javaTypeName(returns), `${name}(${parameters.map(javaTypeName).join(', ')})`);
  }
  out.line(`${out.escape(words.join(' '))};`, () => {
    out.line(`descriptor: ${out.escape(descriptor)}`);
    out.line(flagsLine(accessFlags, owner));
    printAttributes(out, member);
  });
}
