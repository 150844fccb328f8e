import { CodeBuilder } from '../assembler/code-builder.js';
import { Label } from '../assembler/label.js';
import type { Code } from '../attributes/types.js';
import type { ClassFile, Member } from '../class-file.js';
import { slotsOf } from '../descriptors.js';
import { FrameComputer } from '../frames/frame-computer.js';
import { followAnnotations, type MoveAnnotations } from './annotation-places.js';
import type { CodeItem, CodeTables, Handler, Line, ListedInstruction, Variable } from './items.js';
import { updateFrames } from './kept-frames.js';
import { CodeReader, readEmitted, readTables } from './read-code.js';
import { layOut, liveTables } from './write-code.js';

/** Emits new code with the assembler. It may jump to any label of the list. */
export type Emit = (code: CodeBuilder) => unknown;

interface Link {
  readonly item: CodeItem;
  previous: Link;
  next: Link;
}

/**
 * A method's code as instructions and labels, to be edited and then saved. An edit takes the same
 * time however long the list is, and iteration runs over a copy, so a loop may edit as it goes.
 */
export class InstructionList implements CodeTables, Iterable<CodeItem> {
  /** The exception table. Earlier handlers are tried first. */
  handlers: Handler[];
  /** The line number table. */
  lines: Line[];
  /** The local variable tables. */
  variables: Variable[];

  /** Holds the first place of the ring. Parameters and the first line start here, before any new code. */
  private readonly first: Link;
  private readonly links = new Map<CodeItem, Link>();
  private readonly original: Code;
  private readonly reader: CodeReader;
  private readonly moveAnnotations: MoveAnnotations;
  private maxLocals: number;

  /**
   * Reads the code of one of the class's methods, which stays as it is until {@link save}.
   * @throws RangeError if the method has no code, and ClassFormatError if its code is malformed.
   */
  constructor(
    readonly file: ClassFile,
    readonly method: Member,
  ) {
    if (method.pool !== file.pool)
      throw new RangeError(`${this.where} is not a method of the class`);
    const body = method.attribute('Code');
    if (body === undefined) throw new RangeError(`${this.where} has no code`);
    this.original = body;
    this.maxLocals = body.maxLocals;

    const start = new Label('The start of the method');
    start.position = 0;
    this.first = { item: start } as Link;
    this.first.previous = this.first.next = this.first;
    this.links.set(start, this.first);

    this.reader = new CodeReader(body.code);
    const tables = readTables(body, this.reader, start);
    ({ handlers: this.handlers, lines: this.lines, variables: this.variables } = tables);
    this.moveAnnotations = followAnnotations(body, this.reader, this.handlers);
    this.link(this.first, this.reader.items());
  }

  /** The instructions and labels, in order. */
  [Symbol.iterator](): Iterator<CodeItem> {
    const items = [this.first.item];
    for (let link = this.first.next; link !== this.first; link = link.next) items.push(link.item);
    return items.values();
  }

  /** The instructions without the labels, as a new array. */
  get instructions(): ListedInstruction[] {
    return [...this].filter((item): item is ListedInstruction => !(item instanceof Label));
  }

  /** A new label, for emitted code to bind. Its name appears in errors. */
  label(name?: string): Label {
    return new Label(name && `The label ${name}`);
  }

  /** Puts a new label right before an item, so that code can jump there. */
  labelBefore(item: CodeItem): Label {
    const label = this.label();
    this.insertBefore(item, (code) => code.bind(label));
    return label;
  }

  /** A local that the method does not use yet, for a value of that field descriptor. */
  newLocal(type: string): number {
    const local = this.maxLocals;
    this.maxLocals += slotsOf(type);
    return local;
  }

  /** Adds code that runs once on entry: no jump leads to it, and no handler covers it. */
  prepend(emit: Emit): this {
    return this.insert(this.first, emit);
  }

  /** Adds code after all else, such as a handler. */
  append(emit: Emit): this {
    return this.insert(this.first.previous, emit);
  }

  /** Adds code that runs whenever control reaches an instruction: it goes after the labels. */
  insertBefore(item: CodeItem, emit: Emit): this {
    const link = this.linkOf(item);
    return this.insert(link === this.first ? link : link.previous, emit);
  }

  /** Adds code that runs when control goes on from an instruction: it goes before the labels. */
  insertAfter(item: CodeItem, emit: Emit): this {
    return this.insert(this.linkOf(item), emit);
  }

  /** Puts new code in the place of an instruction. */
  replace(instruction: ListedInstruction, emit: Emit): this {
    return this.insertBefore(instruction, emit).remove(instruction);
  }

  /** Takes instructions out. What jumped to one now reaches whatever follows it. */
  remove(...instructions: ListedInstruction[]): this {
    for (const instruction of instructions) {
      if (instruction instanceof Label) throw new TypeError('A label cannot be removed');
      const { previous, next } = this.linkOf(instruction);
      previous.next = next;
      next.previous = previous;
      this.links.delete(instruction);
    }
    return this;
  }

  /**
   * Writes the code into the method, with its offsets, tables, sizes and stack map frames. The old
   * frames are kept while they hold, so most edits need no classes. If it throws, the method is as it was.
   * @param frames looks up superclasses, for an edit that brings two classes together where paths join.
   * @throws RangeError if the method or the pool outgrows its limit, and StackMapError if the code
   *   is wrong or a class is missing.
   */
  save(frames: FrameComputer = new FrameComputer()): void {
    try {
      this.method.setAttribute('Code', this.write(frames));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new RangeError(`Cannot write ${this.where}: ${error.message}`, { cause: error });
    }
  }

  private write(frames: FrameComputer): Code {
    const { file, method, reader } = this;
    const layout = layOut(file, [...this]);
    const { builder, bcis } = layout;
    if (builder.bci === 0) throw new RangeError('It has no instructions');
    const tables = liveTables(layout, this);
    Object.assign(builder, tables);
    const body = builder.toCode(0, Math.max(this.maxLocals, builder.namedLocals()));
    this.moveAnnotations(body, bcis, tables.handlers);

    const find = (item: CodeItem | undefined): number | undefined => item && bcis.get(item);
    updateFrames(frames.contextFor(file), method, body, {
      body: this.original,
      target: (bci) => find(reader.labels.get(bci)),
      instruction: (bci) => find(reader.instructions.get(bci)),
    });
    if (body.maxLocals > 0xffff || body.maxStack > 0xffff) {
      throw new RangeError('It needs more than 65535 locals or operands');
    }
    return body;
  }

  private get where(): string {
    return `${this.file.name}.${this.method.name}${this.method.descriptor}`;
  }

  private linkOf(item: CodeItem): Link {
    const link = this.links.get(item);
    if (link === undefined) throw new RangeError(`The item is not in the code of ${this.where}`);
    return link;
  }

  private insert(after: Link, emit: Emit): this {
    const code = new CodeBuilder(this.file);
    emit(code);
    this.link(after, readEmitted(code));
    // A handler for new code alone is the innermost there. One around old code is the outermost.
    const isInner = ({ start, end }: Handler): boolean =>
      code.labels.includes(start) && code.labels.includes(end);
    this.handlers.unshift(...code.handlers.filter(isInner));
    this.handlers.push(...code.handlers.filter((handler) => !isInner(handler)));
    this.lines.push(...code.lines);
    this.variables.push(...code.variables);
    return this;
  }

  private link(after: Link, items: readonly CodeItem[]): void {
    let previous = after;
    for (const item of items) {
      const link = { item, previous, next: previous.next };
      previous.next = link.next.previous = link;
      previous = link;
      this.links.set(item, link);
    }
  }
}
