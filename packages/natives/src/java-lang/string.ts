import type { Ref } from '@zerospot/arena';
import { natives } from '@zerospot/runtime';

export const stringNatives = [
  natives('java/lang/String', {
    'intern()Ljava/lang/String;': ({ vm }, self: Ref) =>
      vm.strings.intern(vm.strings.read(self), self),
  }),
  natives('java/lang/StringUTF16', {
    // The arena is WebAssembly memory, which is little-endian everywhere.
    'isBigEndian()Z': () => false,
  }),
];
