import { type ClassFile, ClassFormatError, parseClassHeader } from '@zerospot/classfile';
import { Access, ConstantTag } from '@zerospot/classfile/constants';
import { VerificationError } from '../errors.js';
import { checkClassAttributes } from './class-attributes.js';
import { FormatContext, type FormatOptions } from './context.js';
import { checkClassFlags } from './flags.js';
import { checkFields, checkMethods } from './members.js';
import { checkModule } from './module.js';
import { checkPool } from './pool.js';

const previewMinorVersion = 0xffff;

/**
 * Makes the format checks of JVMS §4.8, as HotSpot does when it defines an untrusted class. Once
 * they pass, all of the class can be read without error, but for the contents of annotations and
 * stack maps and the attributes that a VM ignores.
 * @returns Whether `removeIgnoredAttributes` has changed the file.
 * @throws VerificationError for a ClassFormatError or UnsupportedClassVersionError, or for a
 *   NoClassDefFoundError if the file declares a module.
 */
export function checkFormat(file: ClassFile, options: FormatOptions = {}): boolean {
  return check(file, options, (context) => {
    const bootstrapMethodsUsed = checkHeader(context);
    checkSupertypes(context);
    checkFields(context);
    checkMethods(context);
    checkClassAttributes(context, bootstrapMethodsUsed);
  });
}

/**
 * @internal The name in a faulty class file, if all is well up to there. HotSpot compares it with the
 * name that was asked for before it reads on, so a wrong name hides any later fault.
 */
export function nameInHeader(bytes: Uint8Array, options: FormatOptions): string | undefined {
  try {
    const header = parseClassHeader(bytes);
    check(header, options, checkHeader);
    return header.name;
  } catch (error) {
    if (error instanceof ClassFormatError || error instanceof VerificationError) return undefined;
    throw error;
  }
}

/** As {@link checkFormat}, for a file that declares a module. */
export function checkModuleFormat(file: ClassFile, options: FormatOptions): void {
  check(file, options, (context) => {
    checkPool(context);
    checkModule(context);
  });
}

function check(
  file: ClassFile,
  options: FormatOptions,
  rules: (context: FormatContext) => void,
): boolean {
  const context: FormatContext = new FormatContext(file, nameForMessages(file), options);
  checkVersionNumbers(file.majorVersion, file.minorVersion, context.className, options);
  try {
    rules(context);
    return context.hasChangedFile;
  } catch (error) {
    if (error instanceof ClassFormatError) context.fail(error.reason);
    throw error;
  }
}

function nameForMessages(file: ClassFile): string {
  try {
    return file.name;
  } catch (error) {
    if (error instanceof ClassFormatError) return '<Unknown>';
    throw error;
  }
}

/**
 * Checks the version in a class file's header alone, as a VM does before it parses the rest. Bytes
 * with no such header are left for the parser to refuse.
 * @throws VerificationError for an UnsupportedClassVersionError.
 */
export function checkVersion(
  bytes: Uint8Array,
  className: string = '<Unknown>',
  options: FormatOptions = {},
): void {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < 8 || header.getUint32(0) !== 0xcafebabe) return;
  checkVersionNumbers(header.getUint16(6), header.getUint16(4), className, options);
}

function checkVersionNumbers(
  major: number,
  minor: number,
  className: string,
  options: FormatOptions,
): void {
  const { maxMajorVersion: newest = 61, enablePreview = false } = options;
  const version = `(class file version ${major}.${minor})`;
  const refuse = (message: string): never => {
    throw new VerificationError('java/lang/UnsupportedClassVersionError', message);
  };
  if (major < 45) refuse(`${className} ${version} was compiled with an invalid major version`);
  if (major > newest) {
    refuse(
      `${className} has been compiled by a more recent version of the Java Runtime ${version}, ` +
        `this version of the Java Runtime only recognizes class file versions up to ${newest}.0`,
    );
  }
  if (major < 56 || minor === 0) return;
  if (minor !== previewMinorVersion) {
    refuse(`${className} ${version} was compiled with an invalid non-zero minor version`);
  }
  if (major !== newest) {
    refuse(
      `${className} ${version} was compiled with preview features that are unsupported. ` +
        'This version of the Java Runtime only recognizes preview features for class file ' +
        `version ${newest}.${previewMinorVersion}`,
    );
  }
  if (!enablePreview) {
    refuse(
      `Preview features are not enabled for ${className} ${version}. ` +
        "Try running with '--enable-preview'",
    );
  }
}

/** Gives the number of bootstrap methods that the pool needs. */
function checkHeader(context: FormatContext): number {
  const { file } = context;
  checkClassFlags(context, file.accessFlags);
  const bootstrapMethodsUsed = checkPool(context);
  context.expect(file.thisClass, ConstantTag.class, 'this_class');
  if (file.name[0] === '[') context.fail('Bad class name');
  return bootstrapMethodsUsed;
}

function checkSupertypes(context: FormatContext): void {
  const { file, pool } = context;
  const isObject = file.name === 'java/lang/Object';
  if (pool.tag(file.superClass) !== ConstantTag.class && !(isObject && file.superClass === 0)) {
    context.fail(`Invalid superclass index ${file.superClass}`);
  }
  if (file.superName?.[0] === '[') context.fail('Bad superclass name');
  if (file.accessFlags & Access.interface && file.superName !== 'java/lang/Object') {
    context.fail('Interfaces must have java.lang.Object as superclass');
  }

  const seen = new Set<string>();
  for (const name of file.interfaceNames) {
    if (isObject) context.fail('java.lang.Object cannot implement an interface');
    if (name[0] === '[') context.fail('Bad interface name');
    if (seen.has(name)) context.fail(`Duplicate interface name "${name}"`);
    seen.add(name);
  }
}
