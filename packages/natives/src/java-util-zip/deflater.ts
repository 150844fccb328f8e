import { javaLang, natives } from '@zerospot/runtime';
import * as pako from 'pako';
import { HandleTable } from '../system/handle-table.js';
import { aim, dictionaryNatives, stepNatives, WINDOW_BITS } from './zlib.js';

const DEFLATED = 8;
const MEMORY_LEVEL = 8;
/** What `last_flush` holds until the first call of `deflate`. */
const NOT_STARTED = -2;

/** What pako keeps to itself. It has no `deflateParams`, which is done here through these. */
const TUNING = [
  'level',
  'strategy',
  'max_lazy_match',
  'good_match',
  'nice_match',
  'max_chain_length',
] as const;
type DeflateState = Record<
  (typeof TUNING)[number] | 'last_flush' | 'strstart' | 'block_start' | 'lookahead',
  number
> & { head: Uint16Array };

class Deflaters extends HandleTable<pako.ZStream> {}

function stateOf(stream: pako.ZStream): DeflateState {
  return (stream as unknown as { state: DeflateState }).state;
}

function newStream(level: number, strategy: number, windowBits: number): pako.ZStream {
  const stream = new pako.ZStream();
  // The last argument chooses zlib's own hash, and with it zlib's output, byte for byte.
  const status = pako.zlibDeflateInit2(
    stream,
    level,
    DEFLATED,
    windowBits,
    MEMORY_LEVEL,
    strategy as pako.Z_Strategy,
    true,
  );
  if (status !== pako.Z_OK) throw javaLang('IllegalArgumentException');
  return stream;
}

/** Storing, greedy matching or lazy matching. */
function methodOf({ level }: DeflateState): number {
  return level === 0 ? 0 : level <= 3 ? 1 : 2;
}

/** False if the input so far has first to be compressed the old way, and that needs more room. */
function setParameters(stream: pako.ZStream, level: number, strategy: number): boolean {
  const state = stateOf(stream);
  const model = stateOf(newStream(level, strategy, WINDOW_BITS));
  const isNewMethod = state.strategy !== model.strategy || methodOf(state) !== methodOf(model);
  if (isNewMethod && state.last_flush !== NOT_STARTED) {
    pako.zlibDeflate(stream, pako.Z_BLOCK);
    if (stream.avail_in > 0 || state.strstart - state.block_start + state.lookahead > 0)
      return false;
    // Storing moves the window without keeping the hash table in step.
    if (state.level === 0) state.head.fill(0);
  }
  for (const name of TUNING) state[name] = model[name];
  return true;
}

export const deflaterNatives = natives('java/util/zip/Deflater', {
  'init(IIZ)J': ({ vm }, level: number, strategy: number, isRaw: boolean) => {
    const streams = vm.attachment(Deflaters);
    return streams.add(newStream(level, strategy, isRaw ? -WINDOW_BITS : WINDOW_BITS));
  },

  'getAdler(J)I': ({ vm }, handle: bigint) => vm.attachment(Deflaters).get(handle).adler,
  'reset(J)V': ({ vm }, handle: bigint) =>
    void pako.zlibDeflateReset(vm.attachment(Deflaters).get(handle)),
  'end(J)V': ({ vm }, handle: bigint) => void vm.attachment(Deflaters).remove(handle),

  ...dictionaryNatives(
    (vm, handle, dictionary) =>
      pako.zlibDeflateSetDictionary(vm.attachment(Deflaters).get(handle), dictionary) === pako.Z_OK,
  ),

  // Bit 0 of `parameters` asks for new ones: the strategy in the next two bits, and then the level.
  ...stepNatives('deflate', 'II', (vm, _self, handle, input, output, flush, parameters) => {
    const stream = aim(vm.attachment(Deflaters).get(handle), input, output);
    const isTuning = (parameters & 1) !== 0;
    const flag = isTuning && !setParameters(stream, parameters >> 3, (parameters >> 1) & 3);
    const isFinished =
      !isTuning && pako.zlibDeflate(stream, flush as pako.Z_FlushMode) === pako.Z_STREAM_END;
    return { used: stream.next_in, count: stream.next_out, isFinished, flag };
  }),
});
