import type { Ref } from '@zerospot/arena';
import { natives } from '@zerospot/runtime';
import { newDirectByteBuffer } from '../library/direct-buffers.js';
import { platformBytes } from '../system/environment.js';
import { orUndefined } from '../system/errors.js';
import { ImageMapping } from '../system/image-mapping.js';

export const nativeImageBufferNatives = natives('jdk/internal/jimage/NativeImageBuffer', {
  *'getNativeMap(Ljava/lang/String;)Ljava/nio/ByteBuffer;'(thread, path: Ref) {
    const { vm } = thread;
    const descriptor = orUndefined(() => vm.host.open(platformBytes(vm, path), { access: 'read' }));
    if (descriptor === undefined) return 0;
    const { size } = vm.host.status(descriptor);
    const address = BigInt(vm.attachment(ImageMapping).map(descriptor, size));
    return (yield* newDirectByteBuffer(thread, address, size)).ref;
  },
});
