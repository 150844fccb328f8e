import type { Ref } from '@zerospot/arena';
import { Errno, HostError, JavaError, natives, type OpenOptions } from '@zerospot/runtime';
import { platformBytes } from '../system/environment.js';
import { errnoOf, failureOf, succeeds } from '../system/errors.js';
import { openFile } from '../system/files.js';

/** 0, or the number of the error. */
function errnoFrom(call: () => void): number {
  try {
    call();
    return 0;
  } catch (error) {
    return errnoOf(error);
  }
}

/** Preferences are saved under a file lock, so that programs which share them lose no change. */
export const preferencesNatives = natives('java/util/prefs/FileSystemPreferences', {
  'chmod(Ljava/lang/String;I)I': ({ vm }, path: Ref, mode: number) =>
    errnoFrom(() => vm.host.paths.setMode(platformBytes(vm, path), mode)),

  // Gives the descriptor, which is 0 on failure, and the error.
  *'lockFile0(Ljava/lang/String;IZ)[I'(thread, path: Ref, mode: number, isShared: boolean) {
    const { vm } = thread;
    const { files, locks, paths } = vm.host;
    const options: OpenOptions = isShared
      ? { access: 'read' }
      : { access: 'write', create: true, mode };
    let descriptor = 0;
    try {
      descriptor = yield* openFile(thread, platformBytes(vm, path), options);
      // The umask must not keep other users from a lock that is theirs too.
      if (!isShared) succeeds(() => paths.setMode(descriptor, mode));
      if (!locks.set(descriptor, isShared ? 'shared' : 'exclusive', 0n, 0n))
        throw new HostError(Errno.EAGAIN);
      return vm.objects.newIntArray([descriptor, 0]);
    } catch (error) {
      if (descriptor !== 0) files.close(descriptor);
      const { errno, message } = failureOf(error);
      if (errno === Errno.ENOTSUP)
        throw new JavaError('java/util/prefs/BackingStoreException', message);
      return vm.objects.newIntArray([0, errno]);
    }
  },

  'unlockFile0(I)I': ({ vm }, descriptor: number) =>
    errnoFrom(() => vm.host.files.close(descriptor)),
});
