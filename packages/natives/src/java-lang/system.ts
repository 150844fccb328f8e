import type { Ref } from '@zerospot/arena';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  arraycopy,
  intrinsic,
  javaField,
  type NativeFunction,
  natives,
  nothingToDo,
} from '@zerospot/runtime';

/** The standard streams are final fields, which only the VM may change. */
function streamSetter(name: string): NativeFunction {
  const field = javaField('java/lang/System', name);
  return ({ vm }, stream: Ref) => field.setStatic(vm, stream);
}

export const systemNatives = natives('java/lang/System', {
  'registerNatives()V': nothingToDo,
  'setIn0(Ljava/io/InputStream;)V': streamSetter('in'),
  'setOut0(Ljava/io/PrintStream;)V': streamSetter('out'),
  'setErr0(Ljava/io/PrintStream;)V': streamSetter('err'),
  'currentTimeMillis()J': ({ vm }) => vm.host.epochNanos() / 1_000_000n,
  // Only differences between readings matter, so any origin will do.
  'nanoTime()J': ({ vm }) => vm.host.monotonicNanos(),
  'arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V': intrinsic(MethodKind.arraycopy, arraycopy),
  'identityHashCode(Ljava/lang/Object;)I': intrinsic(MethodKind.hashCode, ({ vm }, object: Ref) =>
    object === 0 ? 0 : vm.objects.identityHash(object),
  ),
  'mapLibraryName(Ljava/lang/String;)Ljava/lang/String;': ({ vm }, name: Ref) =>
    vm.strings.create(`lib${vm.strings.read(name)}.so`),
});
