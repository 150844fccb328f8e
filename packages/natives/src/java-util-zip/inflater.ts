import { JavaError, natives, nothingToDo } from '@zerospot/runtime';
import * as pako from 'pako';
import { setFields } from '../system/fields.js';
import { stepNatives, streamNatives, WINDOW_BITS, ZlibStreams } from './zlib.js';

export const inflaterNatives = natives('java/util/zip/Inflater', {
  'initIDs()V': nothingToDo,

  'init(Z)J': ({ vm }, isRaw: boolean) => {
    const streams = vm.attachment(ZlibStreams);
    const stream = new pako.ZStream();
    pako.zlibInflateInit2(stream, isRaw ? -WINDOW_BITS : WINDOW_BITS);
    return streams.add(stream);
  },

  ...streamNatives(pako.zlibInflateReset, pako.zlibInflateSetDictionary),

  ...stepNatives('inflate', '', (vm, self, stream) => {
    const status = pako.zlibInflate(stream, pako.Z_SYNC_FLUSH);
    if (status === pako.Z_DATA_ERROR) {
      setFields(vm, self, { inputConsumed: stream.next_in, outputConsumed: stream.next_out });
      throw new JavaError('java/util/zip/DataFormatException', stream.msg);
    }
    return { isFinished: status === pako.Z_STREAM_END, flag: status === pako.Z_NEED_DICT };
  }),
});
