import { Errno, HostError, type JavaThread, Readiness, type Routine } from '@zerospot/runtime';
import { Channels } from '../system/channel-io.js';
import { unixNatives } from './unix-exception.js';

const CHUNK_BYTES = 1 << 17;

/** Another thread cancels the copy by storing into the int at `cancelFlag`. */
export function* copyFile(
  thread: JavaThread,
  target: number,
  source: number,
  cancelFlag: bigint,
): Routine {
  const { vm } = thread;
  const channels = vm.attachment(Channels);
  const chunk = new Uint8Array(CHUNK_BYTES);
  for (;;) {
    const count = yield* channels.whenReady(thread, source, Readiness.read, () =>
      vm.host.files.read(source, chunk),
    );
    if (count === 0) return;
    if (cancelFlag !== 0n && vm.nativeMemory.read(Number(cancelFlag), 4).some(Boolean)) {
      throw new HostError(Errno.ECANCELED);
    }
    for (let done = 0; done < count;)
      done += Math.max(0, yield* channels.write(thread, target, chunk.subarray(done, count)));
    if (count === CHUNK_BYTES) yield* thread.yieldSlice();
  }
}

export const unixCopyFileNatives = unixNatives('sun/nio/fs/UnixCopyFile', {
  'transfer(IIJ)V': copyFile,
});
