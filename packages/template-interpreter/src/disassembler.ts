import { format, iced } from './iced.js';
import { dispatchSlot } from './image-layout.js';
import type { Codelet } from './stub-queue.js';
import type { GeneratedInterpreter } from './template-interpreter-generator.js';
import { TosState, tosStates } from './tos-state.js';

/** One machine instruction. */
export interface ListingLine {
  /** From the start of the image. */
  readonly offset: number;
  /** Intel syntax. The target of a jump is an offset too. */
  readonly text: string;
  /** What the generator said about the code that starts here. */
  readonly comments: readonly string[];
  /** For the jump through a DispatchTable: the TosState in which the next bytecode is entered. */
  readonly dispatchesIn?: TosState;
}

/** A codelet, disassembled. */
export interface CodeletListing extends Codelet {
  readonly lines: readonly ListingLine[];
}

/** A line, and how control leaves it. */
interface Decoded extends ListingLine {
  readonly next: number;
  /** The target of a direct, unconditional jump. */
  readonly jumpsTo?: number;
  /** The target of a conditional jump. */
  readonly branchesTo?: number;
  readonly fallsThrough: boolean;
}

/** The generated interpreter, readable. */
export class Disassembly {
  readonly codelets: readonly CodeletListing[];

  private constructor(
    codelets: readonly CodeletListing[],
    private readonly lines: ReadonlyMap<number, Decoded>,
  ) {
    this.codelets = codelets;
  }

  /** @internal */
  static of({ image, codelets, comments }: GeneratedInterpreter): Disassembly {
    const { Decoder, DecoderOptions, FlowControl } = iced();
    const all = new Map<number, Decoded>();
    const listings = codelets.map((codelet) => {
      const decoder = new Decoder(
        64,
        image.subarray(codelet.start, codelet.end),
        DecoderOptions.None,
      );
      decoder.ip = BigInt(codelet.start);
      const lines: Decoded[] = [];
      for (const instruction of decoder.decodeAll()) {
        const offset = Number(instruction.ip);
        const flow = instruction.flowControl;
        const target = Number(instruction.nearBranchTarget);
        const entries = tosStates.filter((state) => codelet.entryPoint?.[state] === offset);
        const slot = Number(BigInt.asIntN(64, instruction.memoryDisplacement));
        const dispatchesIn = tosStates.find(
          (state) => flow === FlowControl.IndirectBranch && slot === dispatchSlot(state, 0),
        );
        const line = {
          dispatchesIn,
          offset,
          text: format(instruction),
          comments: [
            ...entries.map((state) => `${TosState[state]} entry`),
            ...(comments.get(offset) ?? []),
            ...(dispatchesIn === undefined ? [] : [`dispatch in ${TosState[dispatchesIn]}`]),
          ],
          next: offset + instruction.length,
          jumpsTo: flow === FlowControl.UnconditionalBranch ? target : undefined,
          branchesTo: flow === FlowControl.ConditionalBranch ? target : undefined,
          fallsThrough: flow === FlowControl.Next || flow === FlowControl.ConditionalBranch,
        };
        instruction.free();
        // Breakpoints are only padding.
        if (flow === FlowControl.Interrupt) continue;
        lines.push(line);
        all.set(offset, line);
      }
      decoder.free();
      return { ...codelet, lines };
    });
    return new Disassembly(listings, all);
  }

  /**
   * What a Bytecode, or the fused form of this name, can run when it is entered in a TosState, up to
   * its dispatch: the entry first, and its own slow paths last. Code that it shares is left out.
   */
  template(bytecode: number | string, state: TosState): ListingLine[] {
    const codelet = this.codeletOf(bytecode);
    if (!codelet?.entryPoint) throw new RangeError(`${bytecode} is not a Bytecode`);
    const reached = new Set<Decoded>();
    const waiting = [codelet.entryPoint[state]];
    const isOwn = (offset?: number): offset is number =>
      offset !== undefined && offset >= codelet.start && offset < codelet.end;
    for (const start of waiting) {
      for (let line = this.lines.get(start); line && !reached.has(line);) {
        reached.add(line);
        if (isOwn(line.branchesTo)) waiting.push(line.branchesTo);
        if (line.fallsThrough) line = this.lines.get(line.next);
        else line = isOwn(line.jumpsTo) ? this.lines.get(line.jumpsTo) : undefined;
      }
    }
    return [...reached];
  }

  /** The codelet that runs a Bytecode by itself, or else the one of this name. */
  codeletOf(bytecode: number | string): CodeletListing | undefined {
    return this.codelets.findLast(({ name, bytecodes }) =>
      typeof bytecode === 'string' ? name === bytecode : bytecodes?.includes(bytecode),
    );
  }

  /** Some codelets, by default all, with their comments: the text of `-XX:+PrintInterpreter`. */
  toString(codelets: readonly CodeletListing[] = this.codelets): string {
    const hex = (offset: number): string => `0x${offset.toString(16)}`;
    return codelets
      .flatMap(({ name, start, end, lines }) => [
        `${name}  [${hex(start)}, ${hex(end)})  ${end - start} bytes`,
        ...lines.flatMap(({ offset, text, comments }) => [
          ...comments.map((comment) => `  ;; ${comment}`),
          `  ${hex(offset)}:  ${text}`,
        ]),
        '',
      ])
      .join('\n');
  }
}
