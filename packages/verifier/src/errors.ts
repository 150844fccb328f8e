import type { ClassFile, Member } from '@zerospot/classfile';

/** The LinkageErrors with which a class can be refused. */
export type LinkageErrorClass =
  | 'java/lang/ClassCircularityError'
  | 'java/lang/ClassFormatError'
  | 'java/lang/NoClassDefFoundError'
  | 'java/lang/UnsupportedClassVersionError'
  | 'java/lang/VerifyError';

/** Why a class was refused. A VM throws an instance of `javaClass` with this error's message. */
export class VerificationError extends Error {
  override readonly name = 'VerificationError';

  constructor(
    readonly javaClass: LinkageErrorClass,
    message: string,
  ) {
    super(message);
  }
}

/** An error that lies in a method's code, with its place in the message. */
export function errorAt(
  javaClass: LinkageErrorClass,
  file: ClassFile,
  method: Member,
  bci: number,
  reason: string,
): VerificationError {
  const place = `${file.name}.${method.name}${method.descriptor} @${bci}`;
  return new VerificationError(javaClass, `${reason} in ${place}`);
}
