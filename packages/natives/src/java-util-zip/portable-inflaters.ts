import type { Inflated, Inflaters } from '@zerospot/runtime';
import * as pako from 'pako';
import { HandleTable } from '../system/handle-table.js';
import { aim } from './zlib.js';

/** The `inflaters` of a Host that can call no C: pako, which is zlib in JavaScript. */
export function portableInflaters(): Inflaters {
  const streams = new HandleTable<pako.ZStream>();
  return {
    open(windowBits) {
      const stream = new pako.ZStream();
      pako.zlibInflateInit2(stream, windowBits);
      return Number(streams.add(stream));
    },
    read(number, into, input): Inflated {
      const stream = aim(streams.get(number), input, into);
      const status = pako.zlibInflate(stream, pako.Z_SYNC_FLUSH);
      const message = status === pako.Z_DATA_ERROR ? stream.msg : undefined;
      return { count: stream.next_out, used: stream.next_in, status, message };
    },
    setDictionary: (number, dictionary) =>
      pako.zlibInflateSetDictionary(streams.get(number), dictionary) === pako.Z_OK,
    adler: (number) => streams.get(number).adler | 0,
    reset: (number) => void pako.zlibInflateReset(streams.get(number)),
    close: (number) => void streams.remove(number),
  };
}
