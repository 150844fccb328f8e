import {
  JavaCalls,
  javaLang,
  type JavaThread,
  type Method,
  type NativeFunction,
  type NativeResult,
  type Routine,
} from '@zerospot/runtime';
import { linkToNative } from './foreign/downcalls.js';
import { JavaVm } from './java-vm.js';
import { Libraries } from './libraries.js';
import { bindToC } from './native-methods.js';

const LOADER = 'java/lang/ClassLoader';
const STRING = 'Ljava/lang/String;';
const ESCAPES: Readonly<Record<string, string>> = { '/': '_', _: '_1', ';': '_2', '[': '_3' };

/** JNI §2, "Resolving Native Method Names". Undefined if a part begins like an escape. */
function mangle(name: string): string | undefined {
  if (/(^|\/)[0-3]/.test(name)) return undefined;
  return name.replace(
    /[^A-Za-z0-9]/g,
    (unit) => ESCAPES[unit] ?? `_0${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The short name of a method's function, and then the long one. */
function namesOf({ holder, name, signature }: Method): string[] {
  const short = mangle(`${holder.name}/${name}`);
  if (short === undefined) return [];
  const parameters = mangle(signature.parameters.join(''));
  return [`Java_${short}`, ...(parameters === undefined ? [] : [`Java_${short}__${parameters}`])];
}

/** Asks the libraries of a method's loader. Release 25 also checks that the method's module may run C. */
function findSymbol(thread: JavaThread, method: Method, symbol: string): Routine<bigint> {
  const { strings, dictionary } = thread.vm;
  const { loader, mirror, externalName } = method.holder;
  const plain = `(L${LOADER};${STRING})J`;
  const values = [loader.object, strings.create(symbol)];
  if (dictionary.bootClass(LOADER).findMethod('findNative', plain))
    return JavaCalls.callStatic(thread, LOADER, 'findNative', plain, values);
  return JavaCalls.callStatic(
    thread,
    LOADER,
    'findNative',
    `(L${LOADER};Ljava/lang/Class;${STRING}${STRING})J`,
    [values[0], mirror, values[1], strings.create(`${externalName}::${method.name}`)],
  );
}

function* lookUpAndCall(thread: JavaThread, method: Method): Routine<NativeResult> {
  const { vm } = thread;
  for (const symbol of vm.jni ? namesOf(method) : []) {
    const entry = Number(yield* findSymbol(thread, method, symbol));
    if (entry === 0) continue;
    const outcome = bindToC(vm.attachment(JavaVm), method, entry)(thread);
    return typeof outcome === 'object' ? yield* outcome : outcome;
  }
  const { awtFailure } = vm.attachment(Libraries);
  if (awtFailure === undefined || method.holder.module.name !== 'java.desktop')
    throw javaLang('UnsatisfiedLinkError', `'${method.externalName}'`);
  // These only tell C where fields lie. Without them, all that is pure Java still works.
  if (method.name === 'initIDs' && method.descriptor === '()V') return undefined;
  throw javaLang('UnsatisfiedLinkError', `'${method.externalName}' needs libawt. ${awtFailure}`);
}

/** What runs a native method that zerospot does not bind itself, until its function has been found. */
export function findNative(method: Method): NativeFunction | undefined {
  if (method.holder.module.name === 'java.base')
    return method.name === 'linkToNative' ? linkToNative(method) : undefined;
  return (thread) => lookUpAndCall(thread, method);
}
