import { type HarnessMethod } from '@zerospot/harness';
import { bciOf } from '@zerospot/interpreter';
import { type FrameMap, FrameMaps } from '@zerospot/verifier';
import type { InterpreterFrame } from '@zerospot/zero-stack';

interface MethodMaps {
  readonly maps: FrameMaps;
  readonly byBci: FrameMap[];
}

/** What each slot of a frame holds. Programs that share a class file's bytes share its maps. */
export class FrameMapCache {
  private readonly byBuffer = new WeakMap<ArrayBufferLike, Map<number, MethodMaps>>();
  private readonly byMethod = new WeakMap<HarnessMethod, MethodMaps>();

  at(method: HarnessMethod, frame: InterpreterFrame, bci: number): FrameMap {
    const { maps, byBci } = this.byMethod.get(method) ?? this.find(method);
    if (!maps.hasSubroutines) return (byBci[bci] ??= maps.at(bci));
    return maps.at(bci, (area, index) =>
      bciOf(
        frame.stack.arena,
        frame.method,
        area === 'local' ? frame.local(index) : frame.operand(index),
      ),
    );
  }

  private find(method: HarnessMethod): MethodMaps {
    const { buffer, byteOffset } = method.member.attribute('Code')!.code;
    const byOffset = this.byBuffer.get(buffer) ?? new Map<number, MethodMaps>();
    const found = byOffset.get(byteOffset) ?? {
      maps: new FrameMaps(method.holder.file!, method.member),
      byBci: [],
    };
    this.byBuffer.set(buffer, byOffset.set(byteOffset, found));
    this.byMethod.set(method, found);
    return found;
  }
}
