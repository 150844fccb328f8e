import type { Ref } from '@zerospot/arena';
import { KlassFlag, MemberNameField, StackChunkField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  INJECTED_ID,
  type JavaClasses,
  javaField,
  type Klass,
  type LoaderTraits,
  type SpecialClass,
  type Universe,
} from '@zerospot/runtime';

const CLASS = 'java/lang/Class';
const LOADER = 'java/lang/ClassLoader';
const REFERENCE = 'java/lang/ref/';

/** The annotations that the VM honours, and only in the JDK's classes. */
export const VmAnnotation = {
  hidden: 'Ljdk/internal/vm/annotation/Hidden;',
  callerSensitive: 'Ljdk/internal/reflect/CallerSensitive;',
  compiledLambdaForm: 'Ljava/lang/invoke/LambdaForm$Compiled;',
  scoped: 'Ljdk/internal/misc/ScopedMemoryAccess$Scoped;',
} as const;

const LOADER_KINDS = new Map<string, LoaderTraits['kind']>([
  ['jdk/internal/loader/ClassLoaders$PlatformClassLoader', 'platform'],
  ['jdk/internal/loader/ClassLoaders$AppClassLoader', 'application'],
  ['jdk/internal/reflect/DelegatingClassLoader', 'reflection'],
]);

const classLoaderField = javaField(CLASS, 'classLoader');
const moduleField = javaField(CLASS, 'module');
const componentTypeField = javaField(CLASS, 'componentType');
const nameAndIdField = javaField(LOADER, 'nameAndId');
const parallelLockMapField = javaField(LOADER, 'parallelLockMap');

function traitsOf(vm: Universe, loader: Ref): LoaderTraits {
  const klass = vm.objects.klassOf(loader);
  return {
    kind: (klass.loader.isBoot && LOADER_KINDS.get(klass.name)) || 'custom',
    isParallelCapable: parallelLockMapField.get(vm, loader) !== 0,
    nameAndId: vm.strings.readOrUndefined(nameAndIdField.get(vm, loader)) ?? 'unnamed',
  };
}

/** Classes that are loaded before java.base is defined get their module only then. */
export function fillMirror(klass: Klass): void {
  const { universe: vm, mirror, component, loader } = klass;
  if (component) componentTypeField.set(vm, mirror, component.mirror);
  if (!loader.isBoot) classLoaderField.set(vm, mirror, loader.object);
  if (vm.modules.isJavaBaseDefined) moduleField.set(vm, mirror, klass.module.object);
}

/** The accessors that reflection generates are exempt from access checks. */
function isMagicAccessor(klass: Klass): boolean {
  for (let each: Klass | undefined = klass; each; each = each.superclass) {
    if (each.name === 'jdk/internal/reflect/MagicAccessorImpl') return each.loader.isBoot;
  }
  return false;
}

/** How the JDK's objects look. */
export const javaClasses: Omit<JavaClasses, 'newestClassVersion'> = {
  trustsBootClasses: true,
  stringValue: javaField('java/lang/String', 'value'),
  stringCoder: javaField('java/lang/String', 'coder'),
  throwableMessage: javaField('java/lang/Throwable', 'detailMessage'),
  throwableCause: javaField('java/lang/Throwable', 'cause'),
  specialClasses: new Map<string, SpecialClass>([
    [LOADER, { injectedEnd: INJECTED_ID + 1, instanceKind: KlassFlag.classLoader }],
    // As `StringField` has them.
    ['java/lang/String', { leadingFields: ['value', 'coder', 'hash'] }],
    ['java/lang/AbstractStringBuilder', { leadingFields: ['value', 'coder', 'count'] }],
    ['java/lang/Module', { injectedEnd: INJECTED_ID + 1 }],
    ['java/lang/invoke/MemberName', { injectedEnd: MemberNameField.end }],
    ['java/lang/invoke/ResolvedMethodName', { injectedEnd: MemberNameField.end }],
    [
      'jdk/internal/vm/StackChunk',
      { injectedEnd: StackChunkField.end, instanceKind: KlassFlag.stackChunk },
    ],
    [`${REFERENCE}Reference`, { untracedFields: ['referent', 'discovered'] }],
    [`${REFERENCE}SoftReference`, { instanceKind: KlassFlag.softReference }],
    [`${REFERENCE}WeakReference`, { instanceKind: KlassFlag.weakReference }],
    [`${REFERENCE}FinalReference`, { instanceKind: KlassFlag.finalReference }],
    [`${REFERENCE}PhantomReference`, { instanceKind: KlassFlag.phantomReference }],
  ]),
  vmAnnotations: Object.values(VmAnnotation),
  contendedAnnotation: 'Ljdk/internal/vm/annotation/Contended;',
  methodHandleLinkers: new Map([
    ['invokeBasic', MethodKind.invokeBasic],
    ['linkToStatic', MethodKind.linkToStatic],
    ['linkToSpecial', MethodKind.linkToSpecial],
    ['linkToVirtual', MethodKind.linkToVirtual],
    ['linkToInterface', MethodKind.linkToVirtual],
    ['linkToNative', MethodKind.native],
  ]),
  loaders: {
    traitsOf,
    parent: javaField(LOADER, 'parent'),
    unnamedModule: javaField(LOADER, 'unnamedModule'),
  },
  fillMirror,
  isExemptFromAccessChecks: isMagicAccessor,
};
