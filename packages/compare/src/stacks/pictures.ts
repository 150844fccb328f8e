import type { Address } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import type { JavaThread, Method, Vm } from '@zerospot/runtime';
import type { FrameMap } from '@zerospot/verifier';
import { SlotKind } from '@zerospot/verifier/constants';
import { type InterpreterFrame, StackFrameStream, ZeroFrame } from '@zerospot/zero-stack';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import type { FramePicture, StackPicture, WordPicture, WordType } from '../model.js';
import { locationOf } from './locations.js';
import { isWide, operandBase, SlotKinds } from './slot-kinds.js';
import { describeReference, describeValue } from './values.js';

const FRAME_TYPES: Readonly<Record<FrameType, FramePicture['type']>> = {
  [FrameType.entry]: 'entry',
  [FrameType.interpreter]: 'interpreter',
  [FrameType.shark]: 'shark',
  [FrameType.fakeStub]: 'stub',
};

const WORD_TYPES: Record<SlotKind, WordType> = {
  [SlotKind.dead]: 'unused',
  [SlotKind.int]: 'int',
  [SlotKind.float]: 'float',
  [SlotKind.long]: 'long',
  [SlotKind.double]: 'double',
  [SlotKind.secondHalf]: 'spare',
  [SlotKind.reference]: 'reference',
  [SlotKind.returnAddress]: 'returnAddress',
};

/** The name that the source gave a local, if the class file kept it. */
function variableName(method: Method, bci: number, index: number): string | undefined {
  const variable = method.code
    ?.attribute('LocalVariableTable')
    ?.find((row) => row.index === index && bci >= row.startPc && bci < row.startPc + row.length);
  return variable && method.holder.pool.utf8(variable.nameIndex);
}

/** Draws the stacks of one VM's threads, word by word. */
export class StackPainter {
  private readonly kinds: SlotKinds;

  constructor(private readonly vm: Vm) {
    this.kinds = new SlotKinds(vm);
  }

  /** The youngest `limit` frames. */
  paint(thread: JavaThread, limit: number = Infinity): StackPicture {
    const frames: FramePicture[] = [];
    let olderFrames = 0;
    for (const frame = new StackFrameStream(thread.stack); !frame.isDone; frame.next()) {
      if (frames.length < limit) frames.push(this.paintFrame(thread, ZeroFrame.at(frame)!));
      else olderFrames++;
    }
    return { frames, olderFrames };
  }

  private paintFrame(thread: JavaThread, frame: ZeroFrame): FramePicture {
    const { i32 } = this.vm.arena;
    const { top } = thread.stack;
    const map = this.kinds.of(thread, frame);
    const pointer = (address: Address): string =>
      address === 0 ? 'none' : `word ${(top - address) / Word.units}`;
    const type = FRAME_TYPES[frame.type];
    const header = (name: string, value: string): WordPicture => ({ area: 'header', name, value });
    const links = [
      header('frame type', type),
      header('next frame', pointer(i32[frame.address + FrameField.nextFrame])),
    ];
    const base = operandBase(frame);
    const operands = this.paintSlots(map.stack, base - Word.units, (base - frame.sp) / Word.units)
      .map((slot, index): WordPicture => ({ area: 'operand', name: `operand ${index}`, ...slot }))
      .reverse();
    const firstWord = (top - frame.sp) / Word.units;

    if (!frame.isInterpreterFrame()) {
      const entryWords = frame.isEntryFrame()
        ? [
            header('locals', 'none'),
            header('bcp', 'call stub'),
            header('call wrapper', thread.callWrappers[frame.callWrapper].method.name),
          ]
        : [];
      return { type, firstWord, words: [...operands, ...entryWords, ...links] };
    }
    const method = this.vm.klasses.methodAt(frame.method);
    const location = method.isNative ? undefined : locationOf(method, frame.bcp);
    const monitors = Array.from({ length: frame.monitorCount }, (_, index): WordPicture => {
      const object = frame.monitor(index);
      const value = object === 0 ? 'free' : describeReference(this.vm, object);
      return { area: 'monitor', name: `monitor ${index}`, value };
    });
    const words = [
      ...operands,
      ...monitors.reverse(),
      header('stack base', pointer(frame.stackBase)),
      header('locals', pointer(frame.locals)),
      header('bcp', location ? `bci ${location.bci}` : 'native'),
      header('method', method.name),
      ...links,
      ...this.paintLocals(frame, method, map).reverse(),
    ];
    return { type, method: method.toString(), location, firstWord, words };
  }

  private paintLocals(frame: InterpreterFrame, method: Method, map: FrameMap): WordPicture[] {
    const parameterWords =
      this.vm.arena.i32[frame.method + MethodField.parameterUnits] / Word.units;
    const bci = method.bciAt(frame.bcp);
    return this.paintSlots(map.locals, frame.locals, frame.localCount).map((slot, index) => {
      const variable = variableName(method, bci, isWide(map.locals[index - 1]) ? index - 1 : index);
      return {
        area: index < parameterWords ? 'parameter' : 'local',
        name: variable === undefined ? `local ${index}` : `local ${index} ${variable}`,
        ...slot,
      };
    });
  }

  /** `count` slots from `first` down. A long or double shows where it lies: in its second slot. */
  private paintSlots(
    kinds: readonly SlotKind[],
    first: Address,
    count: number,
  ): Pick<WordPicture, 'type' | 'value'>[] {
    return Array.from({ length: count }, (_, index) => {
      // Only a faulty interpreter leaves more operands than the map has.
      let kind = kinds[index] ?? SlotKind.int;
      if (isWide(kind)) kind = SlotKind.secondHalf;
      else if (kind === SlotKind.secondHalf) kind = kinds[index - 1];
      const value = describeValue(this.vm, kind, this.vm.arena.i32, first - index * Word.units);
      return { type: WORD_TYPES[kind], value };
    });
  }
}
