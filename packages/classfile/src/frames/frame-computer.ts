import { computeSizes, computeSizesIfStraight } from '../assembler/limits.js';
import type { Code } from '../attributes/types.js';
import type { ClassFile, Member } from '../class-file.js';
import { type ClassSource, readClass } from '../class-source.js';
import { type Blocks, findBlocks } from '../dataflow/bytecode.js';
import { TypeTable } from '../dataflow/types.js';
import { FrameContext, type SuperclassOf } from './frame-context.js';
import { FrameFlow } from './frame-flow.js';

/** Stack maps came with this version, the only one in which they may be missing (JVMS §4.10). */
export const stackMapVersion = 50;

/** Computes stack map frames. One serves any number of classes, and remembers their superclasses. */
export class FrameComputer {
  private readonly sources: ClassSource[];
  private readonly types = new TypeTable();
  private readonly superclasses = new Map<string, ReturnType<SuperclassOf>>();

  /** @param sources are asked in turn, and only for classes that meet where two paths join. */
  constructor(...sources: ClassSource[]) {
    this.sources = sources;
  }

  /**
   * Gives each method of a class, or the one given, a new StackMapTable and `max_stack`, and raises
   * `max_locals` if need be. Code that nothing reaches becomes `nop … athrow`. Before version 50,
   * and in version 50 if it has subroutines, a method gets its sizes and no table.
   * @throws StackMapError if a class is missing, or the code's types do not fit together. That method is left as it was.
   */
  compute(file: ClassFile, method?: Member): void {
    const context = this.contextFor(file);
    for (const each of method === undefined ? file.methods : [method]) {
      const body = each.attribute('Code');
      if (body === undefined) continue;
      // Most methods have no branch, and their sizes are found faster than their types.
      if (computeSizesIfStraight(each, body)) body.removeAttribute('StackMapTable');
      else computeFrames(context, each, body);
    }
  }

  /** @internal For code that is not yet the method's. */
  computeCode(file: ClassFile, method: Member, body: Code): void {
    computeFrames(this.contextFor(file), method, body);
  }

  /** @internal */
  contextFor(file: ClassFile): FrameContext {
    const { superclasses } = this;
    superclasses.set(file.name, file.superName ?? null);
    return new FrameContext(
      file,
      (name) => {
        if (!superclasses.has(name)) {
          const found = readClass(this.sources, name);
          superclasses.set(name, found && (found.superName ?? null));
        }
        return superclasses.get(name);
      },
      this.types,
    );
  }
}

export function takesFrames({ majorVersion }: ClassFile, { hasSubroutines }: Blocks): boolean {
  return majorVersion === stackMapVersion ? !hasSubroutines : majorVersion > stackMapVersion;
}

export function computeFrames(context: FrameContext, method: Member, body: Code): void {
  const blocks = findBlocks(body);
  if (takesFrames(context.file, blocks)) {
    const flow = new FrameFlow(context, method, body, blocks);
    flow.run();
    flow.declare();
  } else {
    computeSizes(method, body, blocks);
    body.removeAttribute('StackMapTable');
  }
}
