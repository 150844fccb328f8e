import { ClassFile, Member, writeClassFile } from '../class-file.js';
import { ConstantPool } from '../constant-pool.js';
import { Access, Op } from '../constants.js';
import { parameterSlots } from '../descriptors.js';
import type { FrameComputer } from '../frames/frame-computer.js';
import { CodeBuilder } from './code-builder.js';
import { addLoadable, type Loadable } from './loadable.js';

/** How a {@link ClassBuilder} starts its class. */
export interface ClassOptions {
  /**
   * The major version. The default, 49, needs no stack map frames and allows `jsr`. Method handles
   * and invokedynamic need 51, code in interfaces 52, and dynamic constants 55.
   */
  version?: number;
  minorVersion?: number;
  /** By default `public` and `super`. */
  accessFlags?: number;
  /** By default `java/lang/Object`; null for none. */
  superName?: string | null;
  interfaces?: string[];
  sourceFile?: string;
  /** Computes the stack map frames of each method that declares none with `frame`. */
  frames?: FrameComputer;
}

/** Assembles a new class, or adds to one that was parsed. */
export class ClassBuilder {
  /** The class so far. Set any other attribute on it, or on its members. */
  readonly file: ClassFile;
  private readonly frames: FrameComputer | undefined;

  /** Starts a class with an internal name such as `com/example/Main`. */
  constructor(name: string, options?: ClassOptions);
  /** Adds to a class, in place. */
  constructor(file: ClassFile, options?: Pick<ClassOptions, 'frames'>);
  constructor(from: string | ClassFile, options: ClassOptions = {}) {
    this.file = typeof from === 'string' ? emptyClass(from, options) : from;
    this.frames = options.frames;
  }

  /** The class's constants. */
  get pool(): ConstantPool {
    return this.file.pool;
  }

  /** The pool index of a constant, which is added if it is not there. */
  constant(value: Loadable): number {
    return addLoadable(this.file, value);
  }

  /** Adds a field. A static one may have a `constantValue`. */
  field(accessFlags: number, name: string, descriptor: string, constantValue?: Loadable): Member {
    const field = this.member('field', accessFlags, name, descriptor);
    if (constantValue !== undefined) {
      field.addAttribute('ConstantValue', { constantValueIndex: this.constant(constantValue) });
    }
    this.file.fields.push(field);
    return field;
  }

  /** Adds a method, whose code `body` emits at once. An abstract or native one has no body. */
  method(
    accessFlags: number,
    name: string,
    descriptor: string,
    body?: (code: CodeBuilder) => void,
  ): Member {
    const method = this.member('method', accessFlags, name, descriptor);
    if (body !== undefined) this.setCode(method, body);
    this.file.methods.push(method);
    return method;
  }

  /** Gives one of the class's methods new code. */
  setCode(method: Member, body: (code: CodeBuilder) => void): void {
    const code = new CodeBuilder(this.file);
    body(code);
    const receiver = method.accessFlags & Access.static ? 0 : 1;
    const finished = code.finish(receiver + parameterSlots(method.descriptor));
    if (this.frames !== undefined && !finished.rawAttribute('StackMapTable')) {
      this.frames.computeCode(this.file, method, finished);
      finished.maxStack = code.maxStack ?? finished.maxStack;
      finished.maxLocals = code.maxLocals ?? finished.maxLocals;
    }
    method.setAttribute('Code', finished);
  }

  /** Adds a constructor with no parameters, which calls the superclass's. */
  defaultConstructor(accessFlags: number = Access.public): Member {
    return this.method(accessFlags, '<init>', '()V', (code) => {
      const { superName } = this.file;
      if (superName !== undefined)
        code.load('A', 0).invoke(Op.invokespecial, superName, '<init>', '()V');
      code.return();
    });
  }

  /** The class file. */
  toBytes(): Uint8Array {
    return writeClassFile(this.file);
  }

  private member(
    location: 'field' | 'method',
    accessFlags: number,
    name: string,
    descriptor: string,
  ): Member {
    const { pool } = this;
    return new Member(pool, location, accessFlags, pool.addUtf8(name), pool.addUtf8(descriptor));
  }
}

function emptyClass(name: string, options: ClassOptions): ClassFile {
  const {
    version = 49,
    minorVersion = 0,
    accessFlags = Access.public | Access.super,
    superName = 'java/lang/Object',
    interfaces = [],
    sourceFile,
  } = options;
  const pool = ConstantPool.empty();
  const thisClass = pool.addClass(name);
  const superClass = superName === null ? 0 : pool.addClass(superName);
  const interfaceIndices = interfaces.map((each) => pool.addClass(each));
  const file = new ClassFile(
    minorVersion,
    version,
    pool,
    accessFlags,
    thisClass,
    superClass,
    interfaceIndices,
    [],
    [],
  );
  if (sourceFile !== undefined)
    file.addAttribute('SourceFile', { sourceFileIndex: pool.addUtf8(sourceFile) });
  return file;
}
