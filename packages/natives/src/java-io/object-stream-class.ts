import type { Ref } from '@zerospot/arena';
import { forEachFrame, initializeClass, natives, nothingToDo } from '@zerospot/runtime';

export const objectStreamClassNatives = natives('java/io/ObjectStreamClass', {
  'initNative()V': nothingToDo,

  *'hasStaticInitializer(Ljava/lang/Class;)Z'(thread, mirror: Ref) {
    const klass = thread.vm.objects.klassOfMirror(mirror);
    // The JDK asks through JNI's GetStaticMethodID, which initialises the class.
    yield* initializeClass(thread, klass);
    return klass.findMethod('<clinit>', '()V') !== undefined;
  },
});

/** How ObjectInputStream chooses the loader of the classes that a stream names. */
export const userLoaderNatives = natives('jdk/internal/misc/VM', {
  'latestUserDefinedLoader0()Ljava/lang/ClassLoader;': (thread) => {
    let found: Ref = 0;
    forEachFrame(thread, ({ holder: { loader } }) => {
      if (!loader.isBoot && !loader.isPlatform && !loader.isReflection) found = loader.object;
      return found !== 0;
    });
    return found;
  },
});
