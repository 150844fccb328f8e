import type { Arena } from '@zerospot/arena';
import { addExceptionHandler, EXCEPTION_SIGNALS } from './exception-handler.js';
import { FaultField } from './fault-entry.js';
import { ImageLayout, offsetIn, roundToPages } from './image-layout.js';
import type { Machine } from './machine.js';
import type { FaultReport } from './machine-fault.js';
import { addressOf, CodePages, isWindows, readMemory } from './native-code.js';
import { FAULT_SIGNALS, installSignalHandler } from './signal-handler.js';

/** Runs an image on this process's own CPU, under Linux or Windows. */
export class RealMachine implements Machine {
  readonly address: number;
  readonly arenaAddress: bigint;
  private readonly pages: CodePages;
  private removeHandler: (() => void) | undefined;

  constructor(
    private readonly image: Uint8Array,
    size: number,
    arena: Arena,
  ) {
    this.pages = new CodePages(size);
    this.address = this.pages.address;
    this.arenaAddress = addressOf(arena.u8);
    this.pages.write(0, image);
    this.pages.seal(ImageLayout.code, roundToPages(image.length));
  }

  write(offset: number, data: BigInt64Array): void {
    this.pages.write(offset, data);
  }

  clear(offset: number, end: number): void {
    this.pages.clear(offset, end);
  }

  start(): (thread: number) => number {
    const { image, pages } = this;
    const offsetAt = (slot: ImageLayout): number => offsetIn(image, slot);
    pages.functionAt(offsetAt(ImageLayout.relocationStub))(0);
    if (isWindows()) {
      this.removeHandler = addExceptionHandler(
        this.address + offsetAt(ImageLayout.exceptionHandler),
      );
      return pages.functionAt(offsetAt(ImageLayout.windowsEntry));
    }
    installSignalHandler(
      image.subarray(offsetAt(ImageLayout.signalHandler), offsetAt(ImageLayout.signalHandlerEnd)),
    );
    return pages.functionAt(ImageLayout.code);
  }

  lastFault(): FaultReport {
    const words = new BigUint64Array(FaultField.count);
    readMemory(this.address + ImageLayout.fault, words);
    const signal = (isWindows() ? EXCEPTION_SIGNALS : FAULT_SIGNALS).get(
      Number(words[FaultField.cause]),
    )!;
    return {
      signal,
      address: words[FaultField.address],
      // Linux reports an `int3` as already passed.
      pc: words[FaultField.pc] - (signal === 'SIGTRAP' && !isWindows() ? 1n : 0n),
      bcp: Number(words[FaultField.bcp]),
      sp: Number(words[FaultField.sp]),
      frame: Number(words[FaultField.frame]),
      isRspChanged: words[FaultField.isRspChanged] !== 0n,
      isDispatchTableChanged: words[FaultField.isDispatchTableChanged] !== 0n,
    };
  }

  dispose(): void {
    this.removeHandler?.();
    this.pages.unmap();
  }
}
