import { HostError } from '@zerospot/runtime';
import { Channels } from '../system/channel-io.js';
import { unixNatives } from './unix-exception.js';

const CHUNK_BYTES = 1 << 20;
const ECANCELED = 125;

export const unixCopyFileNatives = unixNatives('sun/nio/fs/UnixCopyFile', {
  // Another thread cancels the copy by storing into the int at `cancelFlag`.
  *'transfer(IIJ)V'(thread, target: number, source: number, cancelFlag: bigint) {
    const { vm } = thread;
    const channels = vm.attachment(Channels);
    let chunk: Uint8Array = new Uint8Array(0);
    while ((yield* channels.read(thread, source, CHUNK_BYTES, (bytes) => (chunk = bytes))) > 0) {
      if (cancelFlag !== 0n && vm.nativeMemory.read(Number(cancelFlag), 4).some(Boolean)) {
        throw new HostError(ECANCELED, 'ECANCELED');
      }
      yield* channels.write(thread, target, chunk);
      yield* thread.yieldSlice();
    }
  },
});
