import type { Ref } from '@zerospot/arena';
import { JavaError, natives } from '@zerospot/runtime';
import { platformBytes } from '../system/environment.js';
import { errnoOf } from '../system/errors.js';

function noFileLocks(): never {
  throw new JavaError(
    'java/util/prefs/BackingStoreException',
    'zerospot does not support file locks',
  );
}

/** Preferences can be read, and changed in memory. Saving them takes a file lock. */
export const preferencesNatives = natives('java/util/prefs/FileSystemPreferences', {
  'chmod(Ljava/lang/String;I)I': ({ vm }, path: Ref, mode: number) => {
    try {
      vm.host.setMode(platformBytes(vm, path), mode);
      return 0;
    } catch (error) {
      return errnoOf(error);
    }
  },
  'lockFile0(Ljava/lang/String;IZ)[I': noFileLocks,
  'unlockFile0(I)I': noFileLocks,
});
