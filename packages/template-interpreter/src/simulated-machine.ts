import type { Arena } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import { type Register, rsp } from '@zerospot/x86-assembler';
import { bcp, dispatchTable, frame, sp } from './conventions.js';
import { ImageLayout, offsetIn, Request } from './image-layout.js';
import type { Machine } from './machine.js';
import type { FaultReport } from './machine-fault.js';
import { OUTSIDE } from './simulator/cpu.js';
import { Fault } from './simulator/memory.js';
import { Simulator } from './simulator/simulator.js';

/** Runs an image on the simulator. */
export class SimulatedMachine implements Machine {
  readonly address: number;
  readonly arenaAddress: bigint;
  readonly simulator: Simulator;
  private fault: Fault | undefined;

  constructor(
    private readonly image: Uint8Array,
    size: number,
    private readonly arena: Arena,
  ) {
    this.simulator = new Simulator(image, ImageLayout.code, size, arena.memory.buffer);
    this.address = this.simulator.cpu.code.address;
    this.arenaAddress = BigInt(this.simulator.cpu.data.address);
  }

  write(offset: number, data: BigInt64Array): void {
    new BigInt64Array(this.simulator.cpu.code.buffer, offset).set(data);
  }

  clear(offset: number, end: number): void {
    const words = new Int32Array(this.simulator.cpu.code.buffer);
    // A page that has never been written costs nothing, and stays so.
    for (let index = offset / 4; index < end / 4; index++) if (words[index] !== 0) words[index] = 0;
  }

  start(): (thread: number) => number {
    const { simulator, arena } = this;
    simulator.call(offsetIn(this.image, ImageLayout.relocationStub), 0);
    return (thread) => {
      simulator.cpu.isParallel = arena.i32[Global.parallel] !== 0;
      try {
        return simulator.call(ImageLayout.code, thread);
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        this.fault = error;
        return Request.reportFault;
      }
    };
  }

  lastFault(): FaultReport {
    const { simulator } = this;
    const { cpu } = simulator;
    const { signal, address } = this.fault!;
    const isOneOf = (register: Register, ...slots: ImageLayout[]): boolean =>
      slots.some((slot) => cpu.code.view.getBigUint64(slot, true) === simulator.valueOf(register));
    return {
      signal,
      address,
      pc: cpu.pc === OUTSIDE ? address : BigInt(this.address + cpu.offset),
      bcp: Number(simulator.valueOf(bcp)),
      sp: Number(simulator.valueOf(sp)),
      frame: Number(simulator.valueOf(frame)),
      isRspChanged: !isOneOf(rsp, ImageLayout.nativeSp),
      isDispatchTableChanged: !isOneOf(
        dispatchTable,
        ImageLayout.normalDispatch,
        ImageLayout.safepointDispatch,
      ),
    };
  }

  dispose(): void {}
}
