import {
  HostError,
  type Mapping,
  type MappingMode,
  type Mappings,
  memoryFault,
} from '@zerospot/runtime';

export const PAGE_BYTES = 4096;

/** A file that has shrunk faults, as it does in HotSpot. */
function toFault(error: unknown): unknown {
  return error instanceof HostError ? memoryFault() : error;
}

/** A file that the Host has mapped. */
export class FileMapping implements Mapping {
  constructor(
    private readonly mappings: Mappings,
    /** The Host's. */
    readonly address: number,
    readonly size: number,
    private readonly mode: MappingMode,
  ) {}

  read(offset: number, into: Uint8Array): void {
    try {
      this.mappings.read(this.address + offset, into);
    } catch (error) {
      throw toFault(error);
    }
  }

  write(offset: number, bytes: Uint8Array): void {
    if (this.mode === 'readOnly') throw memoryFault();
    try {
      this.mappings.write(this.address + offset, bytes);
    } catch (error) {
      throw toFault(error);
    }
  }

  exchange(offset: number, bytes: 4 | 8, expected: bigint, value: bigint): bigint {
    if (this.mode === 'readOnly') throw memoryFault();
    try {
      return this.mappings.exchange(this.address + offset, bytes, expected, value);
    } catch (error) {
      throw toFault(error);
    }
  }
}
