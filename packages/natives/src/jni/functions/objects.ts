import type { Ref } from '@zerospot/arena';
import { javaField, javaLang, type Klass, nonNull, type Vm } from '@zerospot/runtime';
import { newDirectByteBuffer } from '../../library/direct-buffers.js';
import { jdkOf } from '../../library/release.js';
import type { JniEnvironment } from '../jni-environment.js';
import type { JniFunctions } from '../jni-function.js';
import { Status } from '../machine/layouts.js';
import { KIND_MASK, ReferenceKind } from '../references.js';

/** As HotSpot's `-XX:MaxJNILocalCapacity`. A frame grows past it all the same. */
const LARGEST_CAPACITY = 65_536;

const isCapacity = (count: number): boolean => count >= 0 && count <= LARGEST_CAPACITY;

function isInstance(vm: Vm, object: Ref, bootClass: string): boolean {
  return vm.objects.isInstance(object, vm.dictionary.bootClass(bootClass));
}

function kindOf({ locals, jvm }: JniEnvironment, reference: number): ReferenceKind {
  const kind: ReferenceKind = reference & KIND_MASK;
  const isValid = kind === ReferenceKind.local ? locals.get(reference) : jvm.globals.has(reference);
  return isValid ? kind : ReferenceKind.invalid;
}

/** References, monitors, direct buffers, and what can be asked of any object. */
export function objectFunctions(): JniFunctions {
  const addressField = javaField<bigint>('java/nio/Buffer', 'address');
  const capacityField = javaField('java/nio/Buffer', 'capacity');
  const isDirect = (vm: Vm, buffer: Ref): boolean =>
    isInstance(vm, buffer, 'sun/nio/ch/DirectBuffer');

  return {
    'status EnsureLocalCapacity(int)': (_, count: number) =>
      isCapacity(count) ? Status.ok : Status.error,
    'status PushLocalFrame(int)': ({ locals }, count: number) =>
      isCapacity(count) ? locals.pushFrame() : Status.error,
    'object PopLocalFrame(object)': (env, result: Ref) => {
      env.popLocalFrame();
      return result;
    },

    'object NewLocalRef(object)': (_, object: Ref) => object,
    'reference NewGlobalRef(object)': ({ jvm }, object: Ref) => jvm.globals.add(object),
    'reference NewWeakGlobalRef(object)': ({ jvm }, object: Ref) => jvm.globals.addWeak(object),
    'void DeleteLocalRef(reference)': ({ locals }, reference: number) => {
      if ((reference & KIND_MASK) === ReferenceKind.local) locals.delete(reference);
    },
    'void DeleteGlobalRef(reference)': ({ jvm }, reference: number) =>
      jvm.globals.delete(reference),
    'void DeleteWeakGlobalRef(reference)': ({ jvm }, reference: number) =>
      jvm.globals.delete(reference),
    'int GetObjectRefType(reference)': kindOf,

    'boolean IsSameObject(object, object)': (_, first: Ref, second: Ref) => first === second,
    'object GetObjectClass(object)': ({ vm }, object: Ref) =>
      vm.objects.klassOf(nonNull(object)).mirror,
    'boolean IsInstanceOf(object, class)': ({ vm }, object: Ref, klass: Klass) =>
      object === 0 || (!klass.isPrimitive && vm.objects.isInstance(object, klass)),
    'boolean IsVirtualThread(object)': ({ vm }, object: Ref) =>
      jdkOf(vm).hasThreadHolder && isInstance(vm, object, 'java/lang/BaseVirtualThread'),

    *'status MonitorEnter(object)'({ thread, vm, monitors }, object: Ref) {
      const lock = thread.handle(nonNull(object));
      yield* vm.monitors.enter(thread, object);
      monitors.push(lock.ref);
    },
    'status MonitorExit(object)': ({ thread, vm, monitors }, object: Ref) => {
      vm.monitors.exit(thread, nonNull(object));
      const index = monitors.lastIndexOf(object);
      if (index >= 0) monitors.splice(index, 1);
    },

    *'object NewDirectByteBuffer(long, long)'({ thread }, address: bigint, size: bigint) {
      if (size < 0n || size >= 2n ** 31n)
        throw javaLang('IllegalArgumentException', `a buffer cannot have the capacity ${size}`);
      return (yield* newDirectByteBuffer(thread, address, Number(size))).ref;
    },
    'long GetDirectBufferAddress(object)': ({ vm }, buffer: Ref) =>
      isDirect(vm, buffer) ? addressField.get(vm, buffer) : 0,
    'long GetDirectBufferCapacity(object)': ({ vm }, buffer: Ref) =>
      isDirect(vm, buffer) ? capacityField.get(vm, buffer) : -1,
  };
}
