import { javaField, type Klass, natives, type SealingRule } from '@zerospot/runtime';
import { varHandleNatives25 } from '../java-lang-invoke/method-handle.js';
import { modifiersOf } from '../java-lang/class.js';
import { stackFrameNatives25 } from '../java-lang/stack-frame-info.js';
import { stackWalkerNatives25 } from '../java-lang/stack-stream-factory.js';
import { threadNatives25 } from '../java-lang/thread.js';
import { monitorPreemption } from '../java-lang/virtual-thread.js';
import { continuationNatives } from '../jdk-internal/continuation.js';
import { threadSnapshotNatives } from '../jdk-internal/thread-snapshot.js';
import { fileNatives25 } from './files25.js';
import { fillMirror } from './java-classes.js';
import { jdk21 } from './jdk21.js';
import { laterRelease, moved } from './release.js';

const CLASS = 'java/lang/Class';
const modifiersField = javaField(CLASS, 'modifiers');
const primitiveField = javaField(CLASS, 'primitive');

const HELPER = 'sun/launcher/LauncherHelper';
const isStaticMainField = javaField(HELPER, 'isStaticMain');
const noArgMainField = javaField(HELPER, 'noArgMain');

function notPermitted(klass: Klass, sealed: Klass, rule: SealingRule): string {
  if (rule === 'list') {
    return `Failed listed permitted subclass check: class ${klass.externalName} is not a permitted subclass of ${sealed.externalName}`;
  }
  const placed = ({ externalName, module, packageName, loader }: Klass): string =>
    rule === 'module'
      ? `${externalName} is in module '${module.name ?? 'unnamed module'}' with loader ${loader.nameAndId}`
      : `${externalName} is in package '${packageName || 'unnamed'}' with classloader ${loader.nameAndId}`;
  const subclass = rule === 'module' ? 'subclass' : 'non-public subclass';
  return `Failed same ${rule} check: ${subclass} ${placed(klass)}, and sealed class ${placed(sealed)}`;
}

/** OpenJDK 25's class library, as it differs from 21's. */
export const jdk25 = laterRelease(jdk21, {
  release: 25,
  canonicalPathsClimbAboveRoot: false,
  // The security manager is gone, and so are the accessors that reflection generated.
  checkPackageAccess: undefined,
  delegatesUnseen: (_vm, loader) => loader.isBuiltIn,
  isExemptFromAccessChecks: undefined,
  dialect: {
    ...jdk21.dialect,
    notPermitted,
    indirectInterface: 'not in a direct',
    interfaceCallsFailAsVirtual: true,
  },

  mainShape: (vm) => ({
    isStatic: isStaticMainField.getStatic(vm) !== 0,
    takesArguments: noArgMainField.getStatic(vm) === 0,
  }),

  protectionDomain: javaField(CLASS, 'protectionDomain'),
  fillMirror(klass) {
    const { universe: vm, mirror } = klass;
    fillMirror(klass);
    modifiersField.set(vm, mirror, modifiersOf(klass));
    primitiveField.set(vm, mirror, +klass.isPrimitive);
  },

  natives: [
    ...fileNatives25,
    threadNatives25,
    continuationNatives(monitorPreemption),
    threadSnapshotNatives,
    stackWalkerNatives25,
    varHandleNatives25,
    ...stackFrameNatives25,
    moved(jdk21, 'java/lang/ref/Reference', 'java/lang/ref/PhantomReference'),
    natives('jdk/internal/misc/CDS', { 'getCDSConfigStatus()I': () => 0 }),
  ],
});
