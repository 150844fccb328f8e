#include <jni.h>

JNIEXPORT void JNICALL Java_CallCosts_empty(JNIEnv *env, jclass self) {}

JNIEXPORT jint JNICALL Java_CallCosts_read(JNIEnv *env, jobject self, jint times) {
  jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, self), "value", "I");
  jint sum = 0;
  while (times-- > 0) sum += (*env)->GetIntField(env, self, field);
  return sum;
}
