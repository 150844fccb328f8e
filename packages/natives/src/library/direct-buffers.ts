import { type Handle, JavaCalls, type JavaThread, type Routine } from '@zerospot/runtime';

/** JNI's NewDirectByteBuffer. The constructor that it calls takes a long size in later releases. */
export function newDirectByteBuffer(
  thread: JavaThread,
  address: bigint,
  size: number,
): Routine<Handle> {
  const klass = thread.vm.dictionary.bootClass('java/nio/DirectByteBuffer');
  return klass.findMethod('<init>', '(JJ)V')
    ? JavaCalls.construct(thread, klass, '(JJ)V', [address, BigInt(size)])
    : JavaCalls.construct(thread, klass, '(JI)V', [address, size]);
}
