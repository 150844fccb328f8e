import { type ClassFile, ClassFormatError, parseClassFile } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { checkFormat, checkVersion, nameInHeader, VerificationError } from '@zerospot/verifier';
import type { Klass } from '../oops/klass.js';
import type { ClassDefinition } from '../oops/klass-table.js';
import { type Handle, JavaError, javaLang } from '../utilities/java-error.js';
import { classAccessError, isTrusted } from './class-access.js';
import type { ClassChecks } from './class-checks.js';
import type { ClassLoaderData } from './class-loader-data.js';
import type { SealingRule } from './java-classes.js';
import { describeLoaders, describeOrigins } from './modules.js';
import type { Universe } from './universe.js';

/** A request to derive a class from its bytes (JVMS §5.3.5). */
export interface ClassRequest {
  readonly loader: ClassLoaderData;
  /** The name that the class must have, if the caller knows one. */
  readonly name: string | undefined;
  /** These must not change afterwards, nor be a view of the arena. */
  readonly bytes: Uint8Array;
  readonly source: string | undefined;
  readonly protectionDomain?: Handle;
  readonly isHidden?: boolean;
  /** Whether a hidden class lives as long as its loader, and is not unloaded by itself. */
  readonly isStrong?: boolean;
  /** The nest that a hidden class joins. */
  readonly nestHost?: Klass;
  /** Whether the VM's annotations count in it, whatever its loader. */
  readonly isPrivileged?: boolean;
}

/** Turns what the parser and the verifier throw into the LinkageError that Java sees. */
export function asLinkageError(error: unknown, className: string | undefined): unknown {
  if (error instanceof VerificationError) return new JavaError(error.javaClass, error.message);
  if (!(error instanceof ClassFormatError)) return error;
  const { reason } = error;
  if (reason === 'Truncated class file') return javaLang('ClassFormatError', reason);
  const where = reason.endsWith('class file') ? '' : ' in class file';
  return javaLang('ClassFormatError', `${reason}${where} ${className ?? '<Unknown>'}`);
}

/** Whether a loader's classes are checked and verified. The library's own generated code never is. */
export function needsVerification(universe: Universe, loader: ClassLoaderData): boolean {
  if (universe.flags.verify === 'none' || loader.isReflection) return false;
  return !loader.isTrusted || universe.flags.verify === 'all';
}

/** Before version 49 there was no flag, only the attribute (JVMS §4.7.8). True if it found any. */
function markSynthetic(file: ClassFile): boolean {
  const marked = [file, ...file.fields, ...file.methods].filter((each) =>
    each.rawAttribute('Synthetic'),
  );
  for (const each of marked) each.accessFlags |= Access.synthetic;
  return marked.length > 0;
}

/** Parses a class's bytes and checks their format (JVMS §4.8). */
export function parseClass(
  universe: Universe,
  { bytes, name, loader, isHidden }: ClassRequest,
  checks?: ClassChecks,
): ClassFile {
  const { enablePreview } = universe.flags;
  const versions = { enablePreview, maxMajorVersion: universe.library.newestClassVersion };
  const wanted = isHidden ? undefined : name;
  let found: string | undefined;
  try {
    checkVersion(bytes, name, versions);
    const file = parseClassFile(bytes);
    if (!checks?.isWellFormed) {
      const isTrimmed =
        needsVerification(universe, loader) &&
        checkFormat(file, { ...versions, removeIgnoredAttributes: true });
      const isMarked = (!loader.isTrusted || file.majorVersion < 49) && markSynthetic(file);
      if (checks) checks.isWellFormed = !isTrimmed && !isMarked;
    }
    if (wanted === undefined || (found = file.name) === wanted) return file;
  } catch (error) {
    if (error instanceof VerificationError && error.javaClass.endsWith('ClassVersionError')) {
      const external = name?.replaceAll('/', '.') ?? 'A class';
      universe.unsupportedClass = { name: external, header: bytes.slice(0, 8) };
    }
    found = wanted && nameInHeader(bytes, versions);
    if (found === undefined || found === wanted) throw asLinkageError(error, name);
  }
  throw javaLang('NoClassDefFoundError', `${name} (wrong name: ${found})`);
}

/** Makes the class whose supertypes have been loaded, and records it (JVMS §5.3.5). */
export function deriveClass(
  universe: Universe,
  definition: ClassDefinition,
  source: string | undefined,
): Klass {
  const { loader, isHidden, superclass, name = definition.file.name } = definition;
  if (superclass) checkKindsOfSupertypes(definition);
  const earlier = isHidden ? undefined : loader.find(name);
  if (earlier) {
    const message = `loader ${loader.nameAndId} attempted duplicate ${earlier.externalKind} definition for`;
    throw javaLang(
      'LinkageError',
      `${message} ${earlier.externalName}. ${describeLoaders(earlier)}`,
    );
  }
  const klass = universe.klasses.define(definition);
  if (superclass && !isTrusted(klass)) checkInheritance(klass);
  if (!isHidden) universe.dictionary.record(loader, klass);
  if (universe.flags.verboseClass) {
    universe.log('class,load', `${klass.externalName} source: ${source ?? '__JVM_DefineClass__'}`);
  }
  return klass;
}

function incompatible(message: string): JavaError {
  return javaLang('IncompatibleClassChangeError', message);
}

function checkKindsOfSupertypes({ file, superclass, interfaces }: ClassDefinition): void {
  const name = file.name.replaceAll('/', '.');
  if (superclass!.isInterface) {
    throw incompatible(`class ${name} has interface ${superclass!.externalName} as super class`);
  }
  if (superclass!.accessFlags & Access.final) {
    throw incompatible(`class ${name} cannot inherit from final class ${superclass!.externalName}`);
  }
  const wrong = interfaces.find((each) => !each.isInterface);
  if (wrong) {
    const what = wrong.externalName;
    throw incompatible(
      `class ${name} can not implement ${what}, because it is not an interface ${describeOrigins(wrong)}`,
    );
  }
}

/** JVMS §5.3.5 and §4.10: supertypes must be accessible and permit it, and finals stay final. */
function checkInheritance(klass: Klass): void {
  const { externalName: name, loader, superclass } = klass;
  const { library } = klass.universe;
  // The heirs of that package's classes may be exempt from access checks.
  if (
    library.isExemptFromAccessChecks &&
    superclass!.packageName === 'jdk/internal/reflect' &&
    !loader.isBoot &&
    !loader.isReflection
  ) {
    throw javaLang(
      'IllegalAccessError',
      `class ${name} loaded by ${loader.nameAndId} cannot access jdk/internal/reflect superclass ${superclass!.externalName}`,
    );
  }
  for (const supertype of [klass.superclass!, ...klass.interfaces]) {
    const rule = brokenSealingRule(supertype, klass);
    if (rule) {
      const verb = klass.isInterface ? 'extend' : 'implement';
      const what = supertype.isInterface ? `${verb} sealed interface` : 'inherit from sealed class';
      throw incompatible(
        library.dialect?.notPermitted?.(klass, supertype, rule) ??
          `class ${name} cannot ${what} ${supertype.externalName}`,
      );
    }
    const role = supertype.isInterface ? 'superinterface' : 'superclass';
    const error = classAccessError(klass, supertype, role);
    if (error) throw error;
  }
  const { finalMethodNames } = superclass!;
  for (const { name: methodName, descriptor, accessFlags } of klass.file!.methods) {
    if (!finalMethodNames.has(methodName) || accessFlags & (Access.static | Access.private))
      continue;
    for (let owner = klass.superclass; owner; owner = owner.superclass) {
      const flags = owner.findMethod(methodName, descriptor)?.accessFlags ?? 0;
      if ((flags & (Access.final | Access.static | Access.private)) !== Access.final) continue;
      if (flags & (Access.public | Access.protected) || owner.isInPackageOf(klass)) {
        const overridden = `${owner.externalName}.${methodName}${descriptor}`;
        throw incompatible(`class ${name} overrides final method ${overridden}`);
      }
    }
  }
}

function brokenSealingRule(sealed: Klass, klass: Klass): SealingRule | undefined {
  // Every class extends Object, whose file a VM from a snapshot has no other need of.
  if (!sealed.superclass) return undefined;
  const permitted =
    sealed.file!.majorVersion >= 61 && sealed.file!.attribute('PermittedSubclasses');
  if (!permitted) return undefined;
  if (sealed.module !== klass.module) return 'module';
  if (!(klass.accessFlags & Access.public) && !klass.isInPackageOf(sealed)) return 'package';
  return permitted.some((index) => sealed.pool.className(index) === klass.name)
    ? undefined
    : 'list';
}
