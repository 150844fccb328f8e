import {
  type ClassFile,
  ClassFormatError,
  type ClassSource,
  parseClassFile,
} from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { VerificationError } from './errors.js';
import { checkFormat, checkModuleFormat } from './format/check-format.js';
import type { FormatOptions } from './format/context.js';
import { declaresModule } from './format/module.js';
import { type ClassInfo, isSubclass } from './verify/hierarchy.js';
import { verifyClass } from './verify/verify-class.js';

/** Gives the class file of an internal name such as `java/lang/String`, if there is one. */
export type FindClass = (name: string) => Uint8Array | undefined;

/** Checks class files outside a VM, as if one loader defined them and all that they refer to. */
export class Verifier {
  private readonly classes = new Map<string, ClassInfo>();

  /**
   * @param source is asked for superclasses, and for the classes that code must be held against.
   * @param options With no `maxMajorVersion`, every version is accepted, and so are its previews.
   */
  constructor(
    private readonly source: ClassSource,
    private readonly options: FormatOptions = {},
  ) {}

  /**
   * Checks a class's format and verifies its code. From then on it stands for its name.
   * A `module-info` is held to the rules for a module.
   * @throws VerificationError if the class is refused, or one that it needs cannot be had.
   */
  verify(bytes: Uint8Array): void {
    const file = withFormatErrors(() => parseClassFile(bytes));
    const { maxMajorVersion, enablePreview = maxMajorVersion === undefined } = this.options;
    const options = {
      ...this.options,
      maxMajorVersion: maxMajorVersion ?? file.majorVersion,
      enablePreview,
    };
    if (declaresModule(file)) return checkModuleFormat(file, options);
    checkFormat(file, options);
    const { superName, name } = file;
    const current = this.define(file, superName === undefined ? null : this.load(superName));
    const load = (other: string): ClassInfo => this.load(other);
    // The lookups never yield, so one step runs it to the end.
    verifyClass<never>(file, {
      current,
      // eslint-disable-next-line require-yield
      *lookup(other) {
        return load(other);
      },
      isSamePackage: (other) => packageOf(other.name) === packageOf(name),
    }).next();
  }

  /** Makes the file the class of its name. Subclasses that are already known keep the same object. */
  private define(file: ClassFile, superclass: ClassInfo | null): ClassInfo {
    const known = this.classes.get(file.name);
    if (known !== undefined && superclass !== null && isSubclass(superclass, known)) {
      throw new VerificationError('java/lang/ClassCircularityError', file.name);
    }
    const info = Object.assign(known ?? {}, describe(file, superclass));
    this.classes.set(file.name, info);
    return info;
  }

  private load(name: string): ClassInfo {
    const unknown = new Map<string, ClassFile>();
    let next: string | undefined = name;
    while (next !== undefined && !this.classes.has(next)) {
      if (unknown.has(next)) throw new VerificationError('java/lang/ClassCircularityError', next);
      const file = this.read(next);
      unknown.set(next, file);
      next = withFormatErrors(() => file.superName);
    }
    for (const file of [...unknown.values()].reverse()) {
      const { superName } = file;
      this.define(file, superName === undefined ? null : this.classes.get(superName)!);
    }
    return this.classes.get(name)!;
  }

  private read(name: string): ClassFile {
    const { source } = this;
    const bytes = typeof source === 'function' ? source(name) : source.findClass(name);
    if (bytes === undefined) throw new VerificationError('java/lang/NoClassDefFoundError', name);
    const file = withFormatErrors(() => parseClassFile(bytes));
    const found = withFormatErrors(() => file.name);
    if (found === name) return file;
    throw new VerificationError('java/lang/NoClassDefFoundError', `${name} (wrong name: ${found})`);
  }
}

function describe(file: ClassFile, superclass: ClassInfo | null): ClassInfo {
  return {
    name: file.name,
    isInterface: (file.accessFlags & Access.interface) !== 0,
    superclass,
    memberFlags: (name, descriptor) =>
      withFormatErrors(() =>
        descriptor[0] === '(' ? file.method(name, descriptor) : file.field(name, descriptor),
      )?.accessFlags,
  };
}

function packageOf(name: string): string {
  return name.slice(0, name.lastIndexOf('/') + 1);
}

function withFormatErrors<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ClassFormatError)) throw error;
    throw new VerificationError('java/lang/ClassFormatError', error.message);
  }
}
