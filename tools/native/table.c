#include <jni.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_JniTable_##name(JNIEnv *env, jobject self, ##__VA_ARGS__)
#define J(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"

static jclass table;
static JavaVM *vm;

static void show(JNIEnv *env, jobject value) {
  J(CallStaticVoidMethod, table, J(GetStaticMethodID, table, "show", "(" OBJECT ")V"), value);
}

static void say(JNIEnv *env, const char *format, ...) {
  char line[512];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line, format, values);
  va_end(values);
  J(CallStaticVoidMethod, table, J(GetStaticMethodID, table, "say", "(" STRING ")V"), J(NewStringUTF, line));
}

/* Shows the pending exception, or only its class where releases word it differently. */
static void caught(JNIEnv *env, int withMessage) {
  jthrowable exception = J(ExceptionOccurred);
  J(ExceptionClear);
  show(env, withMessage || !exception ? exception : J(GetObjectClass, exception));
}

static jint twice(JNIEnv *env, jclass self, jint x) { return 2 * x; }
static const JNINativeMethod registration = {"registered", "(I)I", twice};

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *given, void *reserved) {
  JNIEnv *env;
  void *other;
  vm = given;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK) return JNI_ERR;
  table = J(NewGlobalRef, J(FindClass, "JniTable"));
  J(RegisterNatives, table, &registration, 1);
  J(GetJavaVM, &given);
  say(env, "version %x, same VM %d, future %d, detach %d", J(GetVersion), given == vm,
      (*vm)->GetEnv(vm, &other, 0x7f0000), (*vm)->DetachCurrentThread(vm));
  say(env, "attach again %d", (*vm)->AttachCurrentThread(vm, &other, NULL));
  say(env, "same env %d", other == env);
  return JNI_VERSION_1_8;
}

NATIVE(void, register, jboolean isWanted) {
  if (isWanted) J(RegisterNatives, table, &registration, 1);
  else J(UnregisterNatives, table);
}

JNIEXPORT jstring Java_JniTable_00024Inner_00024_1_000e9_mangled_1_000e9__(JNIEnv *env, jclass self) {
  return J(NewStringUTF, "no arguments");
}
JNIEXPORT jstring Java_JniTable_00024Inner_00024_1_000e9_mangled_1_000e9___3ILjava_lang_String_2(
    JNIEnv *env, jclass self, jintArray array, jstring text) {
  return array == NULL ? text : NULL;
}

/* The bits beyond a result's type mean nothing. */
NATIVE(jlong, two) { return 0x7700 + 2; }
NATIVE(jlong, narrowByte) { return 0x1234567890; }
NATIVE(jlong, narrowChar) { return 0x123456fedc; }
NATIVE(jlong, narrowShort) { return 0x123456fedc; }

#define PRIMITIVES(X)                                                                          \
  X(Boolean, jboolean, z, "Z", "%d", 1) X(Byte, jbyte, b, "B", "%d", -100)                     \
  X(Char, jchar, c, "C", "%d", 0xfff0) X(Short, jshort, s, "S", "%d", -30000)                  \
  X(Int, jint, i, "I", "%d", -2000000001) X(Long, jlong, j, "J", "%ld", -0x123456789abcdef1L)  \
  X(Float, jfloat, f, "F", "%a", 1.1f) X(Double, jdouble, d, "D", "%a", -2.2e300)

/* The three kinds of call, each through a va_list. */
#define LISTED(Name, type, ...)                                                      \
  static type listed##Name(JNIEnv *env, int kind, jobject self, jmethodID id, ...) { \
    va_list values;                                                                  \
    va_start(values, id);                                                            \
    return kind == 0   ? J(Call##Name##MethodV, self, id, values)                    \
           : kind == 1 ? J(CallNonvirtual##Name##MethodV, self, table, id, values)   \
                       : J(CallStatic##Name##MethodV, table, id, values);            \
  }
PRIMITIVES(LISTED) LISTED(Object, jobject) LISTED(Void, void)

#define NINE_CALLS(Name, member, parameter, result, given, EACH) {                       \
    jmethodID id = J(GetMethodID, table, #member, "(" parameter ")" result);             \
    jmethodID shared = J(GetStaticMethodID, table, "s" #member, "(" parameter ")" result); \
    EACH(J(Call##Name##Method, self, id, given));                                        \
    EACH(listed##Name(env, 0, self, id, given));                                         \
    EACH(J(Call##Name##MethodA, self, id, &value));                                      \
    EACH(J(CallNonvirtual##Name##Method, self, table, id, given));                       \
    EACH(listed##Name(env, 1, self, id, given));                                         \
    EACH(J(CallNonvirtual##Name##MethodA, self, table, id, &value));                     \
    EACH(J(CallStatic##Name##Method, table, shared, given));                             \
    EACH(listed##Name(env, 2, self, shared, given));                                     \
    EACH(J(CallStatic##Name##MethodA, table, shared, &value));                           \
  }

static jobject listedNew(JNIEnv *env, jmethodID id, ...) {
  va_list values;
  va_start(values, id);
  return J(NewObjectV, table, id, values);
}

NATIVE(void, calls) {
  jvalue value;
  jstring text = J(NewStringUTF, "text");
#define SAY(call) say(env, pattern, call)
#define SHOW(call) show(env, call)
#define CALLS(Name, type, member, letter, format, sample) { \
    const char *pattern = #Name " " format;                 \
    value.j = -1;                                           \
    value.member = sample;                                  \
    NINE_CALLS(Name, member, letter, letter, (type)sample, SAY) }
  PRIMITIVES(CALLS)
  value.l = text;
  NINE_CALLS(Object, l, OBJECT, OBJECT, text, SHOW)
  value.i = 7;
  NINE_CALLS(Void, v, "I", "V", 7, (void))
  show(env, self);

  jmethodID many = J(GetStaticMethodID, table, "many", "(ZBCSIJFD" OBJECT "DDDDDDFJ" OBJECT ")V");
#define MANY 2, -1, 0xffff, -2, -3, -4L, 0.1f, 0.2, text, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.5f, 1L << 60, NULL
  J(CallStaticVoidMethod, table, many, MANY);
  listedVoid(env, 2, self, many, MANY);

  jmethodID constructor = J(GetMethodID, table, "<init>", "(F" OBJECT ")V");
  jvalue values[] = {{.f = 3.5f}, {.l = text}};
  show(env, J(NewObject, table, constructor, 1.5f, text));
  show(env, listedNew(env, constructor, 2.5f, text));
  show(env, J(NewObjectA, table, constructor, values));
  jobject raw = J(AllocObject, table);
  show(env, raw);
  J(CallNonvirtualVoidMethod, raw, table, constructor, 4.5f, NULL);
  show(env, raw);
}

NATIVE(void, fields) {
#define FIELDS(Name, type, member, letter, format, sample) {                       \
    jfieldID own = J(GetFieldID, table, #member, letter);                          \
    jfieldID shared = J(GetStaticFieldID, table, "s" #member, letter);             \
    J(Set##Name##Field, self, own, sample);                                        \
    J(SetStatic##Name##Field, table, shared, sample);                              \
    say(env, format " " format, J(Get##Name##Field, self, own), J(GetStatic##Name##Field, table, shared)); }
  PRIMITIVES(FIELDS)
  jfieldID own = J(GetFieldID, table, "l", OBJECT), shared = J(GetStaticFieldID, table, "sl", OBJECT);
  J(SetObjectField, self, own, J(NewStringUTF, "own"));
  J(SetStaticObjectField, table, shared, J(GetObjectField, self, own));
  show(env, J(GetStaticObjectField, table, shared));
}

NATIVE(void, classes, jobject derived) {
  jclass base = J(FindClass, "JniTable$Base"), named = J(FindClass, "JniTable$Named");
  jclass sub = J(GetObjectClass, derived);
  show(env, J(GetSuperclass, sub));
  show(env, J(GetSuperclass, named));
  show(env, J(GetSuperclass, J(FindClass, "[[I")));
  show(env, J(GetSuperclass, J(FindClass, "java/lang/Object")));
  show(env, J(FindClass, "[LJniTable;"));
  show(env, J(GetModule, J(FindClass, "java/sql/Date")));
  say(env, "%d %d %d %d %d", J(IsAssignableFrom, sub, named), J(IsAssignableFrom, base, sub),
      J(IsInstanceOf, derived, base), J(IsInstanceOf, derived, table), J(IsInstanceOf, NULL, table));

  jmethodID who = J(GetMethodID, base, "who", "()" STRING);
  show(env, J(CallObjectMethod, derived, who));
  show(env, J(CallNonvirtualObjectMethod, derived, base, who));
  show(env, J(CallObjectMethod, derived, J(GetMethodID, sub, "name", "()" STRING)));
  show(env, J(CallObjectMethod, derived, J(GetMethodID, named, "name", "()" STRING)));
  jfieldID constant = J(GetStaticFieldID, sub, "CONSTANT", "I");
  say(env, "%d", J(GetStaticIntField, sub, constant));

  jobject method = J(ToReflectedMethod, base, who, JNI_FALSE), field = J(ToReflectedField, named, constant, JNI_TRUE);
  show(env, method);
  show(env, field);
  show(env, J(ToReflectedMethod, base, J(GetMethodID, base, "<init>", "()V"), JNI_FALSE));
  say(env, "%d %d", J(FromReflectedMethod, method) == who, J(FromReflectedField, field) == constant);
#ifdef JNI_VERSION_21
  say(env, "virtual %d %d", J(IsVirtualThread, derived), J(IsVirtualThread, NULL));
#endif

  J(FindClass, "no/Such"); caught(env, 1);
  J(FindClass, "java.lang.String"); caught(env, 1);
  J(FindClass, "JniTable$Failing"); caught(env, 1);
  J(GetMethodID, base, "who", "()I"); caught(env, 1);
  J(GetStaticMethodID, base, "who", "()" STRING); caught(env, 1);
  J(GetMethodID, sub, "<init>", "(I)V"); caught(env, 0);
  J(GetFieldID, table, "i", "J"); caught(env, 1);
  J(GetFieldID, table, "si", "I"); caught(env, 1);
  J(GetStaticFieldID, table, "i", "I"); caught(env, 1);
  J(AllocObject, J(FindClass, "JniTable$Abstract")); caught(env, 1);
  J(AllocObject, named); caught(env, 1);
  JNINativeMethod wrong[] = {{"registered", "(J)I", twice}, {"fail", "()V", twice}};
  for (int index = 0; index < 2; index++) {
    jint status = J(RegisterNatives, table, wrong + index, 1);
    caught(env, 1);
    say(env, "%d", status);
  }
}

NATIVE(void, exceptions) {
  jmethodID fail = J(GetStaticMethodID, table, "fail", "()V");
  J(CallStaticVoidMethod, table, fail);
  int isPending = J(ExceptionCheck);
  jthrowable first = J(ExceptionOccurred);
  J(ExceptionClear);
  say(env, "%d %d %d", isPending, J(ExceptionCheck), J(ExceptionOccurred) == NULL);
  jint status = J(Throw, first);
  caught(env, 1);
  status += J(ThrowNew, J(FindClass, "java/io/IOException"), "caf\xc3\xa9");
  caught(env, 1);
  status += J(ThrowNew, J(FindClass, "java/lang/Error"), NULL);
  caught(env, 1);
  J(ThrowNew, J(FindClass, "java/util/EmptyStackException"), "takes no message");
  caught(env, 1);
  J(Throw, first);
  J(ExceptionDescribe);
  say(env, "%d %d", status, J(ExceptionCheck));
}

NATIVE(void, throwing) {
  jstring text = J(NewStringUTF, "text");
  const char *bytes = J(GetStringUTFChars, text, NULL);
  J(ThrowNew, J(FindClass, "java/lang/ArithmeticException"), "from C");
  J(ReleaseStringUTFChars, text, bytes);
  J(DeleteLocalRef, text);
}

NATIVE(void, strings, jstring text) {
  jboolean isCopy = 9;
  jsize length = J(GetStringLength, text), size = J(GetStringUTFLength, text);
  const char *bytes = J(GetStringUTFChars, text, &isCopy);
  jbyteArray encoded = J(NewByteArray, size + 1);
  J(SetByteArrayRegion, encoded, 0, size + 1, (const jbyte *)bytes);
  show(env, encoded);
  jstring copies[4] = {J(NewStringUTF, bytes)};
  J(ReleaseStringUTFChars, text, bytes);
  const jchar *units = J(GetStringChars, text, NULL);
  copies[1] = J(NewString, units, length);
  J(ReleaseStringChars, text, units);
  jchar buffer[16];
  units = J(GetStringCritical, text, NULL);
  memcpy(buffer, units, 2 * length);
  J(ReleaseStringCritical, text, units);
  copies[2] = J(NewString, buffer, length);
  J(GetStringRegion, text, 0, length, buffer + 1);
  copies[3] = J(NewString, buffer + 1, length);
  jmethodID equals = J(GetMethodID, J(GetObjectClass, text), "equals", "(" OBJECT ")Z");
  int equalCount = 0;
  for (int index = 0; index < 4; index++) equalCount += J(CallBooleanMethod, text, equals, copies[index]);
  char part[16] = "xxxxxxxxxxxxxxx";
  J(GetStringUTFRegion, text, length / 2, length > 0, part);
  say(env, "%d %d %d %d %zu", length, size, isCopy, equalCount, strlen(part));
#ifdef JNI_VERSION_24
  say(env, "%ld", J(GetStringUTFLengthAsLong, text));
#endif
  J(GetStringRegion, text, 1, length, buffer); caught(env, 0);
  J(GetStringUTFRegion, text, -1, 1, part); caught(env, 0);
  show(env, J(NewStringUTF, NULL));
}

NATIVE(void, arrays) {
#define ARRAYS(Name, type, member, letter, format, sample) {                  \
    type##Array array = J(New##Name##Array, 4);                               \
    type given[] = {sample, 1}, taken[2];                                     \
    jboolean isCopy;                                                          \
    J(Set##Name##ArrayRegion, array, 1, 2, given);                            \
    type *elements = J(Get##Name##ArrayElements, array, &isCopy);             \
    elements[0] = elements[1];                                                \
    J(Release##Name##ArrayElements, array, elements, JNI_COMMIT);             \
    elements[3] = 1;                                                          \
    J(Release##Name##ArrayElements, array, elements, JNI_ABORT);              \
    show(env, array);                                                         \
    elements = J(Get##Name##ArrayElements, array, NULL);                      \
    elements[1] = 0;                                                          \
    J(Release##Name##ArrayElements, array, elements, 0);                      \
    J(Get##Name##ArrayRegion, array, 0, 2, taken);                            \
    J(Get##Name##ArrayRegion, array, 4, 0, NULL);                             \
    say(env, format " " format " %d %d", taken[0], taken[1], isCopy, J(GetArrayLength, array)); \
    J(Get##Name##ArrayRegion, array, 3, 2, taken); caught(env, 1);            \
    J(Set##Name##ArrayRegion, array, 0, -1, given); caught(env, 1); }
  PRIMITIVES(ARRAYS)
  J(NewIntArray, -1); caught(env, 1);
  J(NewLongArray, 0x7ffffff0); caught(env, 0);

  jstring text = J(NewStringUTF, "same");
  jobjectArray texts = J(NewObjectArray, 3, J(GetObjectClass, text), text);
  J(SetObjectArrayElement, texts, 1, NULL);
  show(env, texts);
  show(env, J(GetObjectArrayElement, texts, 2));
  J(GetObjectArrayElement, texts, 3); caught(env, 1);
  J(SetObjectArrayElement, texts, -1, text); caught(env, 1);
  J(SetObjectArrayElement, texts, 0, table); caught(env, 1);
  J(SetObjectArrayElement, J(NewObjectArray, 2, J(FindClass, "[I"), NULL), 1, text); caught(env, 1);
}

NATIVE(void, critical, jintArray array) {
  jboolean isCopy = 9;
  jint *outer = J(GetPrimitiveArrayCritical, array, &isCopy), *inner = J(GetPrimitiveArrayCritical, array, NULL);
  outer[0] += inner[2];
  J(ReleasePrimitiveArrayCritical, array, inner, 0);
  J(ReleasePrimitiveArrayCritical, array, outer, 0);
  say(env, "%d %d", isCopy, outer == inner);
}

NATIVE(void, references) {
  jobject local = J(NewStringUTF, "local"), global = J(NewGlobalRef, local), weak = J(NewWeakGlobalRef, local);
  say(env, "%d %d %d %d", J(GetObjectRefType, local), J(GetObjectRefType, global), J(GetObjectRefType, weak),
      J(GetObjectRefType, NULL));
  say(env, "%d %d %d %d", J(IsSameObject, global, weak), J(IsSameObject, local, NULL), J(IsSameObject, NULL, NULL),
      J(NewGlobalRef, NULL) == NULL);
  say(env, "%d %d", J(EnsureLocalCapacity, 1000), J(EnsureLocalCapacity, -1));
  J(PushLocalFrame, 4);
  jobject outer = J(NewStringUTF, "outer");
  J(PushLocalFrame, 4);
  J(DeleteLocalRef, J(NewStringUTF, "deleted"));
  jobject survivor = J(PopLocalFrame, J(NewStringUTF, "survivor"));
  for (int index = 0; index < 500; index++) J(NewLocalRef, global);
  show(env, outer);
  show(env, J(PopLocalFrame, survivor));
  show(env, local);
  J(DeleteWeakGlobalRef, weak);
  J(DeleteGlobalRef, global);
  J(DeleteLocalRef, NULL);
}

static jobject strongOne, weakOne;
NATIVE(void, keep, jobject strong, jobject weak) { strongOne = J(NewGlobalRef, strong); weakOne = J(NewWeakGlobalRef, weak); }
NATIVE(jobject, kept, jboolean isWeak) { return isWeak ? J(NewLocalRef, weakOne) : strongOne; }
NATIVE(void, drop) { J(DeleteGlobalRef, strongOne); J(DeleteWeakGlobalRef, weakOne); }

NATIVE(jboolean, holds, jobject lock) {
  jclass thread = J(FindClass, "java/lang/Thread");
  return J(CallStaticBooleanMethod, thread, J(GetStaticMethodID, thread, "holdsLock", "(" OBJECT ")Z"), lock);
}

NATIVE(void, monitors, jobject lock) {
  jint status = J(MonitorEnter, lock) + J(MonitorEnter, lock) + J(MonitorExit, lock);
  say(env, "%d %d", status, Java_JniTable_holds(env, self, lock));
  J(MonitorExit, lock);
  status = J(MonitorExit, lock);
  caught(env, 0);
  say(env, "%d", status);
}

NATIVE(jobject, buffers, jobject direct, jobject heap) {
  static int memory[3] = {41};
  char *bytes = J(GetDirectBufferAddress, direct);
  bytes[1] = bytes[0] + 1;
  say(env, "%ld %ld %d", J(GetDirectBufferCapacity, direct), J(GetDirectBufferCapacity, heap),
      J(GetDirectBufferAddress, heap) == NULL);
  return J(NewDirectByteBuffer, memory, sizeof memory);
}

NATIVE(void, pipe, jobject in, jobject out) {
  int ends[2];
  jfieldID number = J(GetFieldID, J(GetObjectClass, in), "fd", "I");
  if (pipe(ends) != 0) return;
  J(SetIntField, in, number, ends[0]);
  J(SetIntField, out, number, ends[1]);
}

NATIVE(jclass, define, jobject loader, jbyteArray file) {
  jbyte *bytes = J(GetByteArrayElements, file, NULL);
  jclass defined = J(DefineClass, NULL, loader, bytes, J(GetArrayLength, file));
  J(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
  return defined;
}

/* The label must survive the collections of the deeper levels. */
NATIVE(jint, ascend, jstring label, jint depth) {
  jint result = J(CallStaticIntMethod, table, J(GetStaticMethodID, table, "descend", "(I)I"), depth);
  const char *text = J(GetStringUTFChars, label, NULL);
  if (atoi(text + strlen("level ")) != depth + 1) result = -1000;
  J(ReleaseStringUTFChars, label, text);
  return result;
}

NATIVE(void, endless) {
  volatile char large[4000];
  large[0] = 1;
  J(CallStaticVoidMethod, table, J(GetStaticMethodID, table, "again", "()V"));
  large[1] = large[0];
}

/* Makes far more than the heap holds, in one call. */
NATIVE(jint, garbage, jint rounds) {
  jintArray previous = J(NewIntArray, 1);
  jint count = 0;
  while (rounds-- > 0) {
    jintArray next = J(NewIntArray, 20000);
    J(GetIntArrayRegion, previous, 0, 1, &count);
    count++;
    J(SetIntArrayRegion, next, 0, 1, &count);
    J(DeleteLocalRef, previous);
    previous = next;
  }
  return count;
}
