import { natives } from '@zerospot/runtime';
import { newDirectByteBuffer } from '../library/direct-buffers.js';
import { orIoException } from '../system/errors.js';
import { ImageMapping } from '../system/image-mapping.js';

export const nativeImageBufferNatives = natives('jdk/internal/jimage/NativeImageBuffer', {
  *'getNativeMap(Ljava/lang/String;)Ljava/nio/ByteBuffer;'(thread) {
    const { vm } = thread;
    const image = vm.attachment(ImageMapping);
    // The library asks for no other image than the one that the VM has booted from.
    const address = BigInt(orIoException(() => image.map()));
    return (yield* newDirectByteBuffer(thread, address, image.size)).ref;
  },
});
