import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import { type ByteString, natives, nothingToDo, type Vm } from '@zerospot/runtime';
import { describeErrno, errnoOf, ioException, orIoException } from '../system/errors.js';
import { toByteString } from '../system/files.js';

/** In the array of a child's streams, asks for a pipe; coming back, says that there is none. */
const PIPE = -1;

/** The first `count` NUL-terminated strings in a byte array. */
function cStrings(vm: Vm, block: Ref, count: number): ByteString[] {
  return block === 0 ? [] : toByteString(vm.objects.bytes(block)).split('\0', count);
}

export const processNatives = natives('java/lang/ProcessImpl', {
  'init()V': nothingToDo,

  'forkAndExec(I[B[B[BI[BI[B[IZ)I': (
    { vm },
    _self: Ref,
    _mechanism: number,
    _helper: Ref,
    program: Ref,
    argumentBlock: Ref,
    argumentCount: number,
    environmentBlock: Ref,
    variableCount: number,
    directory: Ref,
    streamArray: Ref,
    mergeErrors: boolean,
  ) => {
    const { host } = vm;
    const streams = vm.objects.elements(streamArray).slice(0, mergeErrors ? 2 : 3);
    const piped = [...streams.keys()].filter((index) => streams[index] === PIPE);
    const pipes = piped.length === 0 ? [] : orIoException(() => host.openPipes(piped.length));
    const ownEnds = [PIPE, PIPE, PIPE];
    piped.forEach((index, order) => {
      const [source, sink] = pipes[order];
      [streams[index], ownEnds[index]] = index === 0 ? [source, sink] : [sink, source];
    });
    try {
      const processId = host.spawn({
        program: cStrings(vm, program, 1)[0],
        arguments: cStrings(vm, argumentBlock, argumentCount),
        environment:
          environmentBlock === 0
            ? host.environment()
            : cStrings(vm, environmentBlock, variableCount),
        directory: cStrings(vm, directory, 1)[0],
        streams: mergeErrors ? [...streams, streams[1]] : streams,
      });
      vm.arena.i32.set(ownEnds, streamArray + ArrayField.elements);
      return processId;
    } catch (error) {
      for (const index of piped) host.close(ownEnds[index]);
      throw ioException(`error=${errnoOf(error)}, ${describeErrno(errnoOf(error))}`);
    } finally {
      for (const index of piped) host.close(streams[index]);
    }
  },
});
