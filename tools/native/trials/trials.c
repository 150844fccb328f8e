#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char **environ;
static int loads;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
  loads++;
  return JNI_VERSION_1_8;
}

JNIEXPORT void JNICALL JNI_OnUnload(JavaVM *vm, void *reserved) {
  JNIEnv *env;
  (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
  jclass system = (*env)->FindClass(env, "java/lang/System");
  jmethodID set = (*env)->GetStaticMethodID(env, system, "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;");
  (*env)->CallStaticObjectMethod(env, system, set, (*env)->NewStringUTF(env, "unloaded"),
                                 (*env)->NewStringUTF(env, loads == 1 ? "after one load" : "stale"));
}

int recurse(volatile int *depth) {
  volatile int next = *depth + 1;
  return recurse(&next) + next;
}

JNIEXPORT jint JNICALL Java_Trials_fail(JNIEnv *env, jclass self, jstring given) {
  char how[16];
  (*env)->GetStringUTFRegion(env, given, 0, (*env)->GetStringLength(env, given), how);
  if (!strcmp(how, "store")) *(volatile int *)16 = 1;
  if (!strcmp(how, "abort")) abort();
  if (!strcmp(how, "recurse")) return recurse(&loads);
  if (!strcmp(how, "fatal")) (*env)->FatalError(env, "no way on");
  if (!strcmp(how, "exit")) { printf("buffered\n"); exit(7); }
  if (!strcmp(how, "stale")) {
    jobject global = (*env)->NewGlobalRef(env, given);
    (*env)->DeleteGlobalRef(env, global);
    (*env)->GetObjectClass(env, global);
  }
  return 0;
}

/* Node's program exports a function of this name too. */
const char *zlibVersion(void) { return "its own"; }

JNIEXPORT jstring JNICALL Java_Trials_describe(JNIEnv *env, jclass self) {
  JavaVM *own, *found = NULL;
  jsize count = 0;
  char text[100];
  (*env)->GetJavaVM(env, &own);
  JNI_GetCreatedJavaVMs(&found, 1, &count);
  snprintf(text, sizeof text, "%s zlib, environ %d, %d VM, same %d, %d load", zlibVersion(), environ != NULL, count, own == found, loads);
  return (*env)->NewStringUTF(env, text);
}

JNIEXPORT jobject JNICALL Java_Trials_nowhere(JNIEnv *env, jclass self) {
  return (*env)->NewDirectByteBuffer(env, (void *)4096, 1);
}

/* Makes the file `held`, and once that is gone writes the buffer's text to `found`. */
JNIEXPORT void JNICALL Java_Trials_hold(JNIEnv *env, jclass self, jobject buffer) {
  const char *text = (*env)->GetDirectBufferAddress(env, buffer);
  FILE *file = fopen("held", "w");
  while (access("held", F_OK) == 0) usleep(1000);
  fclose(file);
  file = fopen("partial", "w");
  fputs(text, file);
  fclose(file);
  rename("partial", "found");
}
