#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>
#include <xmmintrin.h>

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_JniThreads_##name(JNIEnv *env, jclass self, ##__VA_ARGS__)
#define J(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)

enum { RETURN, CONDITION, SPIN, READ, POLL, SLEEP, SEMAPHORE };

static JavaVM *vm;
static jclass owner;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static int ends[2];
static atomic_int waiting, released, finished;
static pthread_key_t counting, detaching;

static void finish(void *value) { finished++; }
static void detach(void *value) { (*vm)->DetachCurrentThread(vm); }

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *given, void *reserved) {
  JNIEnv *env;
  vm = given;
  (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6);
  owner = J(NewGlobalRef, J(FindClass, "JniThreads"));
  pthread_key_create(&counting, finish);
  pthread_key_create(&detaching, detach);
  return pipe(ends) + sem_init(&semaphore, 0, 0) + JNI_VERSION_1_6;
}

/* None of these expects a signal. */
NATIVE(jint, await, jint way) {
  if (way == RETURN) return 0;
  char byte;
  int result = 0;
  struct timespec late = {time(NULL) + 100, 0};
  waiting = 1;
  if (way == CONDITION) {
    pthread_mutex_lock(&mutex);
    while (!released) pthread_cond_wait(&condition, &mutex);
    pthread_mutex_unlock(&mutex);
  }
  while (way == SPIN && !released) continue;
  while (way == SLEEP && !released && result == 0) result = usleep(30000);
  if (way == POLL) result = poll(&(struct pollfd){ends[0], POLLIN}, 1, -1);
  if ((way == READ || way == POLL) && result >= 0) result = read(ends[0], &byte, 1);
  if (way == SEMAPHORE) result = sem_timedwait(&semaphore, &late);
  while (!released) continue;
  waiting = released = 0;
  return result < 0 ? errno : 0;
}

NATIVE(jboolean, isWaiting) { return waiting; }

NATIVE(void, release, jint way) {
  if ((way == READ || way == POLL) && write(ends[1], "x", 1) != 1) return;
  if (way == SEMAPHORE) sem_post(&semaphore);
  pthread_mutex_lock(&mutex);
  released = 1;
  pthread_cond_signal(&condition);
  pthread_mutex_unlock(&mutex);
}

NATIVE(jlong, count) {
  static __thread jlong calls;
  pthread_setspecific(counting, &calls);
  return ++calls;
}
NATIVE(jlong, self) { return (jlong)pthread_self(); }
NATIVE(jint, finishedThreads) { return finished; }

NATIVE(jdouble, roundUp, jboolean isUp, jdouble a, jdouble b) {
  volatile double terms[] = {a, b, 0};
  _MM_SET_ROUNDING_MODE(isUp ? _MM_ROUND_UP : _MM_ROUND_NEAREST);
  J(ExceptionCheck);
  terms[2] = terms[0] + terms[1];
  _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
  return terms[2];
}

NATIVE(jlong, sum, jintArray array, jint pauseMicros) {
  jsize length = J(GetArrayLength, array);
  jint *elements = J(GetPrimitiveArrayCritical, array, NULL);
  jlong sum = 0;
  usleep(pauseMicros);
  for (jsize index = 0; index < length; index++) sum += elements[index];
  elements[0] = -1;
  J(ReleasePrimitiveArrayCritical, array, elements, 0);
  return sum;
}

static struct { jint calls; jobject group, lock; } work;

static void *run(void *argument) {
  long index = (long)argument;
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) != JNI_EDETACHED) return NULL;
  JavaVMAttachArgs given = {JNI_VERSION_1_6, "named", work.group};
  if (index == 0) (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &given);
  else (*vm)->AttachCurrentThread(vm, (void **)&env, index == 1 ? &given : NULL);
  jclass found = J(FindClass, "JniThreads");
  J(CallStaticVoidMethod, found, J(GetStaticMethodID, found, "arrive", "()V"));
  jmethodID callback = J(GetStaticMethodID, found, "callback", "()V");
  jfieldID guarded = J(GetStaticFieldID, found, "guarded", "I");
  for (int call = 0; call < work.calls; call++) {
    J(MonitorEnter, work.lock);
    jint before = J(GetStaticIntField, found, guarded);
    J(CallStaticVoidMethod, found, callback);
    J(SetStaticIntField, found, guarded, before + 1);
    J(MonitorExit, work.lock);
  }
  /* Detaching gives back a monitor, and may be left to a destructor. */
  J(MonitorEnter, work.lock);
  if (index == 3) pthread_setspecific(detaching, env);
  else (*vm)->DetachCurrentThread(vm);
  return NULL;
}

NATIVE(void, runThreads, jint count, jint calls, jobject group, jobject lock) {
  pthread_t threads[count];
  work.calls = calls;
  work.group = J(NewGlobalRef, group);
  work.lock = J(NewGlobalRef, lock);
  for (long index = 0; index < count; index++) pthread_create(threads + index, NULL, run, (void *)index);
  for (int index = 0; index < count; index++) pthread_join(threads[index], NULL);
}

static void *forget(void *argument) {
  JNIEnv *env;
  (*vm)->DetachCurrentThread(vm);
  (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL);
  J(CallStaticVoidMethod, owner, J(GetStaticMethodID, owner, "arrive", "()V"));
  return NULL;
}

NATIVE(void, runForgetful) {
  pthread_t thread;
  pthread_create(&thread, NULL, forget, NULL);
  pthread_join(thread, NULL);
}
