import { JavaError, javaLang, natives, nothingToDo } from '@zerospot/runtime';
import { orUndefined } from '../system/errors.js';
import { setFields } from '../system/fields.js';
import { dictionaryNatives, stepNatives, WINDOW_BITS } from './zlib.js';

/** Of zlib's `inflate`. */
const enum Status {
  streamEnd = 1,
  needDictionary = 2,
  dataError = -3,
  memoryError = -4,
}

export const inflaterNatives = natives('java/util/zip/Inflater', {
  'initIDs()V': nothingToDo,

  'init(Z)J': ({ vm }, isRaw: boolean) => {
    const stream = orUndefined(() => vm.host.inflaters.open(isRaw ? -WINDOW_BITS : WINDOW_BITS));
    if (stream === undefined) throw javaLang('OutOfMemoryError');
    return BigInt(stream);
  },
  'getAdler(J)I': ({ vm }, handle: bigint) => vm.host.inflaters.adler(Number(handle)),
  'reset(J)V': ({ vm }, handle: bigint) => vm.host.inflaters.reset(Number(handle)),
  'end(J)V': ({ vm }, handle: bigint) => vm.host.inflaters.close(Number(handle)),

  ...dictionaryNatives((vm, handle, dictionary) =>
    vm.host.inflaters.setDictionary(Number(handle), dictionary),
  ),

  ...stepNatives('inflate', '', (vm, self, handle, input, output) => {
    const { used, count, status, message } = vm.host.inflaters.read(Number(handle), output, input);
    if (status === Status.memoryError) throw javaLang('OutOfMemoryError');
    if (status === Status.dataError) {
      setFields(vm, self, { inputConsumed: used, outputConsumed: count });
      throw new JavaError('java/util/zip/DataFormatException', message);
    }
    const isFinished = status === Status.streamEnd;
    return { used, count, isFinished, flag: status === Status.needDictionary };
  }),
});
