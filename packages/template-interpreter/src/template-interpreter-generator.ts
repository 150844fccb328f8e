import { Bytecode, Instruction, MethodKind } from '@zerospot/interpreter/constants';
import { Label } from '@zerospot/x86-assembler';
import { generateArraycopy } from './entries/arraycopy.js';
import { defineFrameEntries } from './entries/frames.js';
import { defineMathEntries } from './entries/math.js';
import type { DefineEntry } from './entries/method-entry.js';
import { defineMethodHandleEntries } from './entries/method-handles.js';
import { defineObjectEntries } from './entries/objects.js';
import { defineStringEntries } from './entries/strings.js';
import { defineTextArrayEntries } from './entries/text-arrays.js';
import { defineUnsafeEntries } from './entries/unsafe.js';
import { generateExceptionHandler } from './exception-handler.js';
import { generateFaultEntry } from './fault-entry.js';
import { type EntryPoint, Form, ImageLayout, offsetIn } from './image-layout.js';
import { generateMatcher, generateTrie } from './matcher.js';
import { type GeneratorOptions, InterpreterMacroAssembler } from './interpreter-macro-assembler.js';
import { generateSignalHandler, SIGNAL_CONTEXT } from './signal-handler.js';
import {
  generateResumeStub,
  generateRelocationStub,
  generateSafepointEntry,
  generateSpills,
  generateTrapEntries,
  generateWindowsEntry,
} from './stub-generator.js';
import { CODE_ALIGNMENT, type Codelet, StubQueue } from './stub-queue.js';
import type { Template } from './template.js';
import {
  changedTemplates,
  createTemplateTable,
  type FormDefinition,
  type TemplateChanges,
} from './template-table.js';
import { dtos, itos, ltos, type TosState, tosStates, vtos } from './tos-state.js';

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

const wordsOf = (image: Uint8Array): Int32Array =>
  new Int32Array(image.buffer, image.byteOffset, ImageLayout.code / 4);

/** Emits the stubs, the method entries and every bytecode's code, and fills in the tables. */
export class TemplateInterpreterGenerator {
  private readonly masm: InterpreterMacroAssembler;
  private readonly queue: StubQueue;
  private readonly entryPoints = new Map<number, EntryPoint>();
  /** Takes the code of trial runs, which is thrown away. */
  private readonly scratch: InterpreterMacroAssembler;

  constructor(options: GeneratorOptions) {
    this.masm = new InterpreterMacroAssembler(options);
    this.scratch = new InterpreterMacroAssembler(options);
    this.queue = new StubQueue(this.masm);
  }

  generateAll(): GeneratedInterpreter {
    const { masm, queue, entryPoints } = this;
    const table = createTemplateTable();
    const [trie, leave] = [new Label(), new Label()];
    let safepoint: EntryPoint = [];
    queue.add('resume stub', () => generateResumeStub(masm, leave));
    const faultEntry = queue.add('fault entry', () =>
      generateFaultEntry(masm, SIGNAL_CONTEXT, leave),
    );
    const handler = queue.add('signal handler', () => generateSignalHandler(masm));
    const windowsEntry = queue.add('Windows entry', () => generateWindowsEntry(masm));
    const catcher = queue.add('Windows exception handler', () =>
      generateExceptionHandler(masm, leave),
    );
    queue.add('safepoint entry', () => (safepoint = generateSafepointEntry(masm)));
    const relocation = queue.add('relocation stub', () => generateRelocationStub(masm, safepoint));
    queue.add('matcher', () => entryPoints.set(Form.unmatched, generateMatcher(masm, trie)));
    const methodEntries = this.generateMethodEntries();
    this.generateForms(table.forms);
    const symbols = generateTrie(masm, trie, table);

    const image = masm.code();
    const words = wordsOf(image);
    image.set(symbols, ImageLayout.symbols);
    words[ImageLayout.relocationStub / 4] = relocation.start;
    words[ImageLayout.exit / 4] = masm.exit.position;
    words[ImageLayout.faultEntry / 4] = faultEntry.start;
    words[ImageLayout.signalHandler / 4] = handler.start;
    words[ImageLayout.signalHandlerEnd / 4] = handler.end;
    words[ImageLayout.windowsEntry / 4] = windowsEntry.start;
    words[ImageLayout.exceptionHandler / 4] = catcher.start;
    for (const [kind, offset] of methodEntries) {
      words[(ImageLayout.entryTable + kind * ImageLayout.addressSize) / 4] = offset;
    }
    return this.finish(image);
  }

  /**
   * A copy of an image, with new codelets for the templates that `changes` replaces. Their Bytecodes
   * drop out of the fused sequences, so such a template always runs by itself.
   */
  generateChanges(original: Uint8Array, changes: TemplateChanges): GeneratedInterpreter {
    const { masm } = this;
    const changed = changedTemplates(changes);
    masm.checksRsp = true;
    masm.buffer.emitRepeated(0, original.length - masm.offset);
    masm.exit.position = offsetIn(original, ImageLayout.exit);
    this.generateForms(
      changed.map(([bytecode, template]) => ({
        form: Form.firstBytecode + bytecode,
        name: `${Bytecode[bytecode]} (replaced)`,
        bytecodes: [bytecode],
        templates: [template],
      })),
    );
    const image = masm.code();
    image.set(original);
    for (const [bytecode] of changed) image[ImageLayout.symbols + bytecode] = 0;
    return this.finish(image);
  }

  private generateForms(forms: readonly FormDefinition[]): void {
    const { masm, queue, entryPoints } = this;
    let fallback: EntryPoint = [];
    queue.add('spill and dispatch again', () => {
      fallback = generateSpills(masm, () => masm.jumpToForm(vtos));
    });
    for (const { form, name, bytecodes, templates } of forms) {
      const entryPoint = fallback.slice();
      try {
        const codelet = queue.add(name, () => this.generateEntryPoint(templates, entryPoint));
        Object.assign(codelet, { bytecodes, entryPoint });
      } catch (cause) {
        throw new Error(`the template of ${name}: ${(cause as Error).message}`, { cause });
      }
      entryPoints.set(form, entryPoint);
      for (const bytecode of bytecodes) entryPoints.set(Form.firstBytecode + bytecode, entryPoint);
    }
    queue.add('trap entries', () => generateTrapEntries(masm));
  }

  /** Enters the forms that have been generated in the image's DispatchTable. */
  private finish(image: Uint8Array): GeneratedInterpreter {
    const words = wordsOf(image);
    for (const [form, entryPoint] of this.entryPoints) {
      for (const state of tosStates) {
        words[ImageLayout.formEntries / 4 + state * Form.limit + form] = entryPoint[state];
      }
    }
    return { image, codelets: this.queue.codelets, comments: this.masm.buffer.comments };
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
    defineStringEntries(define);
    defineTextArrayEntries(define);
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
    const generateCopy = (state: TosState): void => {
      masm.alignUnreached(CODE_ALIGNMENT);
      entryPoint[state] = masm.offset;
      generateBody(masm, templates, state);
    };
    if (!masm.options.useTosCaching) return generateCopy(vtos);
    if (templates.length === 1 && templates[0].from === 'any')
      return tosStates.forEach(generateCopy);

    const from = this.stateWanted(templates);
    const adapt = (state: TosState): void => {
      entryPoint[state] = masm.offset;
      masm.begin(state);
      masm.operands.transition(from);
      masm.operands.flush();
    };
    adapt(from === vtos ? itos : vtos);
    const body = masm.here();
    entryPoint[from] = body.position;
    generateBody(masm, templates, from);
    for (const state of ADAPTED_STATES[from]) {
      adapt(state);
      masm.jmp(body);
    }
  }

  /** A fused sequence may begin with a push, and then consume what lay on top before it. */
  private stateWanted(templates: readonly Template[]): TosState {
    const [{ from }] = templates;
    if (from !== 'any' && (from !== vtos || templates.length === 1)) return from;
    generateBody(this.scratch, templates, vtos);
    return this.scratch.operands.firstLoad;
  }
}

/** The templates one after another, with one dispatch. Only that moves bcp and, mostly, sp. */
function generateBody(
  masm: InterpreterMacroAssembler,
  templates: readonly Template[],
  state: TosState,
): void {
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
