import { Bytecode, Instruction, MethodKind } from '@zerospot/interpreter/constants';
import { type Label, rdx } from '@zerospot/x86-assembler';
import { generateArraycopy } from './entries/arraycopy.js';
import { defineFrameEntries } from './entries/frames.js';
import { defineMathEntries } from './entries/math.js';
import type { DefineEntry } from './entries/method-entry.js';
import { defineMethodHandleEntries } from './entries/method-handles.js';
import { defineObjectEntries } from './entries/objects.js';
import { defineUnsafeEntries } from './entries/unsafe.js';
import { DispatchTable, type EntryPoint, ImageLayout } from './image-layout.js';
import { type GeneratorOptions, InterpreterMacroAssembler } from './interpreter-macro-assembler.js';
import {
  generateCallStub,
  generateSafepointEntry,
  generateSpills,
  generateTrapEntries,
} from './stub-generator.js';
import { CODE_ALIGNMENT, type Codelet, StubQueue } from './stub-queue.js';
import type { Template } from './template.js';
import { createTemplateTable } from './template-table.js';
import { dtos, ftos, itos, ltos, type TosState, tosStates, vtos } from './tos-state.js';

/** A whole interpreter, not yet loaded, and what explains it. */
export interface GeneratedInterpreter {
  readonly image: Uint8Array;
  readonly codelets: readonly Codelet[];
  readonly comments: ReadonlyMap<number, readonly string[]>;
}

/**
 * By the state that a template needs, the other states that get an adapter of their own. The rest
 * are rare, and share code that spills the top and dispatches again.
 */
const ADAPTED_STATES: readonly (readonly TosState[])[] = [[ltos, dtos], [], [dtos], [itos], [ltos]];

/** Emits the stubs, the method entries and every bytecode's code, and fills in the tables. */
export class TemplateInterpreterGenerator {
  private readonly masm: InterpreterMacroAssembler;
  private readonly queue: StubQueue;

  constructor(options: GeneratorOptions) {
    this.masm = new InterpreterMacroAssembler(options);
    this.queue = new StubQueue(this.masm);
  }

  generateAll(): GeneratedInterpreter {
    const { masm, queue } = this;
    let safepoint: EntryPoint = [];
    let fallback: EntryPoint = [];
    queue.add('call stub', () => generateCallStub(masm));
    queue.add('safepoint entry', () => (safepoint = generateSafepointEntry(masm)));
    queue.add('spill and dispatch again', () => {
      fallback = generateSpills(masm, () => masm.dispatchUnnoticed(rdx));
      fallback[vtos] = masm.offset;
      masm.comment('an opcode that is no Bytecode');
      masm.ud2();
    });
    const methodEntries = this.generateMethodEntries();
    for (const [bytecode, templates] of createTemplateTable()) {
      const entryPoint = fallback.slice();
      const codelet = queue.add(Bytecode[bytecode], () =>
        this.generateEntryPoint(templates, entryPoint),
      );
      codelet.bytecode = bytecode;
      codelet.entryPoint = entryPoint;
    }
    queue.add('trap entries', () => generateTrapEntries(masm));

    const image = masm.code();
    const normalTable = new DispatchTable(image, ImageLayout.normalTable);
    const safepointTable = new DispatchTable(image, ImageLayout.safepointTable);
    for (const state of tosStates) {
      normalTable.fill(state, fallback[state]);
      safepointTable.fill(state, safepoint[state]);
    }
    for (const { bytecode, entryPoint } of queue.codelets) {
      entryPoint?.forEach((offset, state) => normalTable.set(state, bytecode!, offset));
    }
    const view = new DataView(image.buffer, image.byteOffset);
    for (const [kind, offset] of methodEntries) {
      view.setInt32(ImageLayout.entryTable + kind * ImageLayout.addressSize, offset, true);
    }
    view.setInt32(ImageLayout.inlineKind, MethodKind.zerolocals, true);
    return { image, codelets: queue.codelets, comments: masm.buffer.comments };
  }

  private generateMethodEntries(): Map<MethodKind, number> {
    const { masm, queue } = this;
    const entries = new Map<MethodKind, number>();
    const define: DefineEntry = (kind, generate) => {
      masm.begin(vtos);
      entries.set(kind, queue.add(`method entry ${MethodKind[kind]}`, () => generate(masm)).start);
    };
    defineFrameEntries(define);
    defineMathEntries(define);
    defineMethodHandleEntries(define);
    defineObjectEntries(define);
    define(MethodKind.arraycopy, generateArraycopy);
    defineUnsafeEntries(define);
    return entries;
  }

  /**
   * Generates one bytecode, and notes in `entryPoint` where each TosState enters it.
   *
   *   itos:  push eax           vtos:  pop eax
   *   vtos:  the template       itos:  the template
   *          the dispatch              the dispatch
   *   ltos:  push rax
   *          jump to vtos
   */
  private generateEntryPoint(templates: readonly Template[], entryPoint: EntryPoint): void {
    const { masm } = this;
    const { from } = templates[0];
    const generateCopy = (state: TosState): void => {
      masm.alignUnreached(CODE_ALIGNMENT);
      entryPoint[state] = masm.offset;
      this.generateBody(templates, state);
    };
    if (!masm.options.useTosCaching) return generateCopy(vtos);
    if (from === 'any') {
      // Floats are too rare to be worth a copy of a whole fused sequence.
      for (const state of tosStates) {
        if (state !== ftos || templates.length === 1) generateCopy(state);
      }
      return;
    }

    const adapt = (state: TosState): void => {
      entryPoint[state] = masm.offset;
      masm.begin(state);
      masm.operands.transition(from);
      masm.operands.flush();
    };
    adapt(from === vtos ? itos : vtos);
    const body: Label = masm.here();
    entryPoint[from] = body.position;
    this.generateBody(templates, from);

    // A fused bytecode may begin with a push and then consume what lay on top before.
    const consumed = from === vtos ? masm.operands.firstLoad : vtos;
    for (const state of ADAPTED_STATES[from]) {
      if (state === consumed) continue;
      adapt(state);
      masm.jmp(body);
    }
    if (consumed !== vtos) generateCopy(consumed);
  }

  /** The templates one after another, with one dispatch. Only that moves bcp and, mostly, sp. */
  private generateBody(templates: readonly Template[], state: TosState): void {
    const { masm } = this;
    const { operands } = masm;
    masm.begin(state);
    for (let index = 0; index < templates.length; index++) {
      const { from, to, generate } = templates[index];
      if (index > 0) masm.bcpOffset += Instruction.units;
      operands.mayHold = index < templates.length - 1;
      if (from !== 'any') operands.transition(from);
      generate(masm);
      if (to === 'jumps') return;
      if (to !== 'any') operands.top = to;
    }
    masm.dispatchNext();
  }
}
