import type { Ref } from '@zerospot/arena';
import { JavaCalls, natives } from '@zerospot/runtime';
import { platformBytes } from '../system/environment.js';
import { orUndefined } from '../system/errors.js';
import { FileMapping } from '../system/file-mapping.js';

export const nativeImageBufferNatives = natives('jdk/internal/jimage/NativeImageBuffer', {
  *'getNativeMap(Ljava/lang/String;)Ljava/nio/ByteBuffer;'(thread, path: Ref) {
    const { vm } = thread;
    const { host } = vm;
    const descriptor = orUndefined(() => host.open(platformBytes(vm, path), { access: 'read' }));
    if (descriptor === undefined) return 0;
    const { size } = host.status(descriptor);
    const mapping = new FileMapping(vm, descriptor, 0, size);
    // The library reads the index a byte at a time, for every class and resource.
    const address = BigInt(
      vm.nativeMemory.mapWithResidentHead(mapping, vm.options.image.indexBytes),
    );
    return (yield* JavaCalls.construct(thread, 'java/nio/DirectByteBuffer', '(JI)V', [
      address,
      size,
    ])).ref;
  },
});
