import { type JniFunction, parseFunctions, PRIMITIVES } from '../jni-function.js';
import { arrayFunctions } from './arrays.js';
import { callFunctions } from './calls.js';
import { classFunctions } from './classes.js';
import { exceptionFunctions } from './exceptions.js';
import { fieldFunctions } from './fields.js';
import { objectFunctions } from './objects.js';
import { stringFunctions } from './strings.js';

const RESERVED_ENTRIES = 4;

/** The names in `JNINativeInterface_`, in order (JNI §4, "Interface Function Table"). */
export function functionNames(): string[] {
  const each = (types: string[], pattern: string): string =>
    types.map((type) => pattern.replaceAll('*', type)).join(' ');
  const values = ['Object', ...PRIMITIVES];
  const calls = (kind: string): string =>
    each([...values, 'Void'], `Call${kind}*Method Call${kind}*MethodV Call${kind}*MethodA`);
  return `GetVersion DefineClass FindClass FromReflectedMethod FromReflectedField ToReflectedMethod
    GetSuperclass IsAssignableFrom ToReflectedField
    Throw ThrowNew ExceptionOccurred ExceptionDescribe ExceptionClear FatalError
    PushLocalFrame PopLocalFrame NewGlobalRef DeleteGlobalRef DeleteLocalRef IsSameObject NewLocalRef
    EnsureLocalCapacity AllocObject NewObject NewObjectV NewObjectA GetObjectClass IsInstanceOf
    GetMethodID ${calls('')} ${calls('Nonvirtual')}
    GetFieldID ${each(values, 'Get*Field')} ${each(values, 'Set*Field')}
    GetStaticMethodID ${calls('Static')}
    GetStaticFieldID ${each(values, 'GetStatic*Field')} ${each(values, 'SetStatic*Field')}
    NewString GetStringLength GetStringChars ReleaseStringChars
    NewStringUTF GetStringUTFLength GetStringUTFChars ReleaseStringUTFChars
    GetArrayLength NewObjectArray GetObjectArrayElement SetObjectArrayElement
    ${each(PRIMITIVES, 'New*Array')}
    ${each(PRIMITIVES, 'Get*ArrayElements')} ${each(PRIMITIVES, 'Release*ArrayElements')}
    ${each(PRIMITIVES, 'Get*ArrayRegion')} ${each(PRIMITIVES, 'Set*ArrayRegion')}
    RegisterNatives UnregisterNatives MonitorEnter MonitorExit GetJavaVM
    GetStringRegion GetStringUTFRegion GetPrimitiveArrayCritical ReleasePrimitiveArrayCritical
    GetStringCritical ReleaseStringCritical NewWeakGlobalRef DeleteWeakGlobalRef ExceptionCheck
    NewDirectByteBuffer GetDirectBufferAddress GetDirectBufferCapacity GetObjectRefType
    GetModule IsVirtualThread GetStringUTFLengthAsLong`.split(/\s+/);
}

/** JNI's functions, by their index. */
export function functionTable(): (JniFunction | undefined)[] {
  const functions = parseFunctions({
    ...classFunctions(),
    ...exceptionFunctions(),
    ...objectFunctions(),
    ...callFunctions(),
    ...fieldFunctions(),
    ...stringFunctions(),
    ...arrayFunctions(),
  });
  const byName = new Map(functions.map((each) => [each.name, each]));
  const reserved = Array.from({ length: RESERVED_ENTRIES }, () => undefined);
  return [...reserved, ...functionNames().map((name) => byName.get(name))];
}
