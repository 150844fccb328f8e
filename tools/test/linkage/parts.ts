// Small programs that javac would not write. Each is a list of classes, of which `Main` has a
// static `run()`. LinkageDriver loads each in a loader of its own and calls that twice.
import { Access, ClassBuilder, type CodeBuilder, Op } from '@zerospot/classfile';

export const OBJECT = 'java/lang/Object';
export const STRING = 'Ljava/lang/String;';
export const TEXT = `()${STRING}`;
export const INTERFACE = Access.public | Access.interface | Access.abstract;
export const PUBLIC_STATIC = Access.public | Access.static;
export const PUBLIC_ABSTRACT = Access.public | Access.abstract;

/** A class, or bytes to be saved under a class's name. Those in `parent/` go to the parent loader. */
export type Part = ClassBuilder | { path: string; bytes: Uint8Array };
export type Cases = Record<string, Part[]>;
type Body = (code: CodeBuilder) => unknown;

export function type(name: string, options = {}, fill?: (builder: ClassBuilder) => unknown) {
  const builder = new ClassBuilder(name, { version: 61, ...options });
  if (!(builder.file.accessFlags & Access.interface)) builder.defaultConstructor();
  fill?.(builder);
  return builder;
}

/** Declares `String m()`, which returns its class's name unless it has no code. */
export const m =
  (flags: number = Access.public) =>
  (builder: ClassBuilder) =>
    flags & (Access.abstract | Access.native)
      ? builder.method(flags, 'm', TEXT)
      : builder.method(flags, 'm', TEXT, (code) => code.push(builder.file.name).return('A'));

export const face = (name: string, flags?: number, interfaces: string[] = []) =>
  type(name, { accessFlags: INTERFACE, interfaces }, flags === undefined ? undefined : m(flags));

/** `body` leaves the result on the stack. */
export const main = (body: Body, options = {}, fill?: (builder: ClassBuilder) => unknown) =>
  type('Main', options, (builder) => {
    builder.method(PUBLIC_STATIC, 'run', `()L${OBJECT};`, (code) => {
      body(code);
      code.return('A');
    });
    fill?.(builder);
  });

export const create = (code: CodeBuilder, name: string) =>
  code.type(Op.new, name).op(Op.dup).invoke(Op.invokespecial, name, '<init>', '()V');

export const inParent = (builder: ClassBuilder): Part => ({
  path: `parent/${builder.file.name}`,
  bytes: builder.toBytes(),
});
