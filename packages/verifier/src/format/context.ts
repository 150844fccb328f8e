import type { ClassFile, ConstantPool } from '@zerospot/classfile';
import type { ConstantTag } from '@zerospot/classfile/constants';
import { VerificationError } from '../errors.js';
import { type Grammar, grammarOf } from './names.js';

/** How {@link checkFormat} treats a class. */
export interface FormatOptions {
  /** The newest class file version to accept. For `checkFormat` the default is 61, that of Java 17. */
  readonly maxMajorVersion?: number;
  /** Accepts the preview features of that version, as `--enable-preview` does. */
  readonly enablePreview?: boolean;
  /**
   * Lets classes and members have any name but the empty one, as older HotSpots do for the platform
   * and application class loaders. Descriptors are checked all the same.
   */
  readonly relaxNames?: boolean;
  /**
   * Removes the unchecked attributes that a VM must ignore: those newer than the file's version,
   * the ConstantValue of an instance field, and spare bytes at the end of an old InnerClasses.
   */
  readonly removeIgnoredAttributes?: boolean;
}

const longText = 256;

/** What all format checks of one class share, and the checks of its names and descriptors. */
export class FormatContext {
  readonly pool: ConstantPool;
  readonly version: number;
  hasChangedFile = false;
  private readonly grammar: Grammar;
  private readonly matched = new Map<string, RegExp[]>();

  constructor(
    readonly file: ClassFile,
    readonly className: string,
    readonly options: FormatOptions,
  ) {
    this.pool = file.pool;
    this.version = file.majorVersion;
    this.grammar = grammarOf(this.version);
  }

  /** Refuses the class, with a message that is complete. */
  refuse(message: string): never {
    throw new VerificationError('java/lang/ClassFormatError', message);
  }

  /** Refuses the class, with a reason to which its name is added. */
  fail(reason: string): never {
    this.refuse(`${reason} in class file ${this.className}`);
  }

  /** @param what names the item that holds the index. */
  expect(index: number, tag: ConstantTag, what: string): void {
    if (this.pool.tag(index) !== tag) this.fail(`${what} has bad constant pool index ${index}`);
  }

  checkClassName(name: string): void {
    if (name[0] !== '[') this.checkName(name, this.grammar.className, 'class');
    else if (!this.matches(this.grammar.fieldDescriptor, name)) this.illegalName(name, 'class');
  }

  checkField(name: string, descriptor: string): void {
    this.checkFieldName(name);
    if (!this.matches(this.grammar.fieldDescriptor, descriptor)) {
      this.illegalDescriptor('Field', name, descriptor);
    }
  }

  checkFieldName(name: string): void {
    this.checkName(name, this.grammar.fieldName, 'field');
  }

  checkMethod(name: string, descriptor: string): void {
    this.checkName(name, this.grammar.methodName, 'method');
    this.checkMethodDescriptor(name, descriptor);
  }

  checkMethodDescriptor(name: string, descriptor: string): void {
    const legal =
      this.matches(this.grammar.methodDescriptor, descriptor) &&
      (name[0] !== '<' || descriptor.endsWith(')V')) &&
      (name !== '<clinit>' || this.version < 51 || descriptor === '()V');
    if (!legal) this.illegalDescriptor('Method', name, descriptor);
  }

  illegalDescriptor(kind: string, name: string, descriptor: string): never {
    this.refuse(
      `${kind} "${name}" in class ${this.className} has illegal signature "${descriptor}"`,
    );
  }

  private checkName(name: string, pattern: RegExp, kind: string): void {
    if (this.options.relaxNames ? name === '' : !this.matches(pattern, name))
      this.illegalName(name, kind);
  }

  /** A long text is matched only once, however often the class uses it. */
  private matches(pattern: RegExp, text: string): boolean {
    if (text.length < longText) return pattern.test(text);
    const patterns = this.matched.get(text) ?? [];
    if (patterns.includes(pattern)) return true;
    if (!pattern.test(text)) return false;
    this.matched.set(text, [...patterns, pattern]);
    return true;
  }

  private illegalName(name: string, kind: string): never {
    const where = kind === 'class' ? 'class file' : 'class';
    this.refuse(`Illegal ${kind} name "${name}" in ${where} ${this.className}`);
  }
}
