import { MirrorField } from '@zerospot/arena/constants';
import { type ClassFile, ClassFormatError, parseClassFile } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { checkFormat, VerificationError } from '@zerospot/verifier';
import { JavaCalls } from '../calls/java-calls.js';
import { type Handle, JavaError, javaLang } from '../java-error.js';
import type { Klass } from '../oops/klass.js';
import type { ClassDefinition } from '../oops/klass-table.js';
import type { Routine } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Vm } from '../vm.js';
import { classAccessError } from './access.js';
import type { ClassLoaderData } from './class-loader-data.js';
import { describeLoaders, describeOrigins } from './modules.js';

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

/** Whether a loader's classes are checked and verified. The JDK's own generated code never is. */
export function needsVerification(vm: Vm, loader: ClassLoaderData): boolean {
  if (vm.flags.verify === 'none' || loader.isReflection) return false;
  return !loader.isBoot || vm.flags.verify === 'all';
}

function parse(vm: Vm, { bytes, name, loader, isHidden }: ClassRequest): ClassFile {
  let file: ClassFile;
  try {
    file = parseClassFile(bytes);
    if (needsVerification(vm, loader)) {
      const { enablePreview } = vm.flags;
      checkFormat(file, {
        enablePreview,
        relaxNames: loader.isBuiltIn,
        removeIgnoredAttributes: true,
      });
    }
    if (name === undefined || isHidden || file.name === name) return file;
  } catch (error) {
    throw asLinkageError(error, name);
  }
  throw javaLang('NoClassDefFoundError', `${name} (wrong name: ${file.name})`);
}

function log(vm: Vm, klass: Klass, source: string | undefined): void {
  if (!vm.flags.verboseClass) return;
  vm.log('class,load', `${klass.externalName} source: ${source ?? '__JVM_DefineClass__'}`);
}

/** Defines a class that the boot loader has read. */
export function defineBootClass(vm: Vm, name: string, bytes: Uint8Array, source: string): Klass {
  const { dictionary } = vm;
  const loader = vm.loaders.boot;
  const file = parse(vm, { loader, name, bytes, source });
  const supertype = (superName: string): Klass => {
    const klass = dictionary.findBootClass(superName);
    if (!klass) throw javaLang('NoClassDefFoundError', superName);
    return klass;
  };
  const { superName } = file;
  const superclass = superName === undefined ? undefined : supertype(superName);
  const interfaces = file.interfaceNames.map(supertype);
  const definition = { file, loader, superclass, interfaces, isHidden: false, isPrivileged: true };
  const klass = dictionary.record(loader, vm.klasses.define(definition));
  log(vm, klass, source);
  return klass;
}

/** Defines a class for `ClassLoader.defineClass` and its kin. */
export function* defineClass(thread: JavaThread, request: ClassRequest): Routine<Klass> {
  const { vm } = thread;
  const { loader, isHidden = false } = request;
  const file = parse(vm, request);
  const { superName } = file;
  const name = request.name ?? file.name;
  const isOfJdk = loader.isBoot || loader.isPlatform;
  if (!isOfJdk && name.startsWith('java/')) {
    const packageName = name.slice(0, name.lastIndexOf('/')).replaceAll('/', '.');
    throw javaLang('SecurityException', `Prohibited package name: ${packageName}`);
  }
  if (superName === undefined) {
    throw javaLang('ClassFormatError', `Invalid superclass index 0 in class file ${name}`);
  }

  const key = `${loader.id} ${name}`;
  const isOwnSupertype = !isHidden && (superName === name || file.interfaceNames.includes(name));
  if (isOwnSupertype || thread.classesBeingDefined.includes(key))
    throw javaLang('ClassCircularityError', name);
  thread.classesBeingDefined.push(key);
  const interfaces: Klass[] = [];
  let superclass: Klass;
  try {
    for (const each of file.interfaceNames) {
      interfaces.push(yield* vm.dictionary.resolve(thread, loader, each));
    }
    superclass = yield* vm.dictionary.resolve(thread, loader, superName);
  } finally {
    thread.classesBeingDefined.pop();
  }

  const isPrivileged = isOfJdk || (request.isPrivileged ?? false);
  const definition = { file, name, loader, superclass, interfaces, isHidden, isPrivileged };
  checkKindsOfSupertypes(definition);
  const earlier = isHidden ? undefined : loader.find(name);
  if (earlier) {
    const message = `loader ${loader.nameAndId} attempted duplicate class definition for`;
    throw javaLang(
      'LinkageError',
      `${message} ${earlier.externalName}. ${describeLoaders(earlier)}`,
    );
  }
  const klass = vm.klasses.define(definition);
  if (!loader.isBoot) checkInheritance(klass);
  klass.nestHost = request.nestHost;
  const domain = request.protectionDomain?.ref ?? 0;
  vm.arena.storeReference(klass.mirror + MirrorField.protectionDomain, domain);
  if (!isHidden) vm.dictionary.record(loader, klass);
  log(vm, klass, request.source);

  if (!isHidden && !loader.isBoot) {
    const owner = vm.dictionary.bootClass('java/lang/ClassLoader');
    const values = [loader.object, klass.mirror];
    yield* JavaCalls.callSpecial(thread, owner, 'addClass', '(Ljava/lang/Class;)V', values);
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
  const name = klass.externalName;
  for (const supertype of [klass.superclass!, ...klass.interfaces]) {
    if (!permits(supertype, klass)) {
      const verb = klass.isInterface ? 'extend' : 'implement';
      const what = supertype.isInterface ? `${verb} sealed interface` : 'inherit from sealed class';
      throw incompatible(`class ${name} cannot ${what} ${supertype.externalName}`);
    }
    const isExempt = klass.loader.isReflection;
    const role = supertype.isInterface ? 'superinterface' : 'superclass';
    const error = isExempt ? undefined : classAccessError(klass, supertype, role);
    if (error) throw error;
  }
  for (const { name: methodName, descriptor, accessFlags } of klass.file!.methods) {
    if (accessFlags & (Access.static | Access.private) || methodName[0] === '<') continue;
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

function permits(sealed: Klass, klass: Klass): boolean {
  // Every class extends Object, whose file a VM from a snapshot has no other need of.
  if (!sealed.superclass) return true;
  const permitted =
    sealed.file!.majorVersion >= 61 && sealed.file!.attribute('PermittedSubclasses');
  if (!permitted) return true;
  if (sealed.module !== klass.module) return false;
  if (!(klass.accessFlags & Access.public) && !klass.isInPackageOf(sealed)) return false;
  return permitted.some((index) => sealed.pool.className(index) === klass.name);
}
