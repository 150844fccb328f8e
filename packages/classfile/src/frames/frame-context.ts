import type { Code } from '../attributes/types.js';
import type { ClassFile, Member } from '../class-file.js';
import { Type } from '../constants.js';
import { zeros } from '../dataflow/bytecode.js';
import { FlowContext, type Site } from '../dataflow/context.js';
import type { TypeTable } from '../dataflow/types.js';
import { StackMapError } from '../errors.js';
import { instructionLength } from '../opcodes.js';

/** A class's superclass: null if it has none, and undefined if the class cannot be found. */
export type SuperclassOf = (name: string) => string | null | undefined;

/** The most slots that one method may visit, which also bounds the memory for its frames. */
const maxWork = 1 << 27;

/** Runs the dataflow to find frames. It takes on trust that one class is assignable to another. */
export class FrameContext extends FlowContext {
  /** If set, it gathers each pair of types that is taken on trust. */
  assumed: Set<string> | undefined;
  private readonly classIndices = new Map<Type, number>();
  private workLeft = 0;
  private missingClass: string | undefined;

  constructor(
    file: ClassFile,
    private readonly superclassOf: SuperclassOf,
    types: TypeTable,
  ) {
    super(file, file.name, false, types);
  }

  override get heedsClasses(): boolean {
    return this.assumed !== undefined;
  }

  /** The index of a Class constant for the type, which is added if there is none. */
  indexOf(type: Type): number {
    const index = this.classIndices.get(type) ?? this.file.pool.addClass(this.types.nameOf(type));
    this.classIndices.set(type, index);
    return index;
  }

  /** Each run over a method starts here. */
  checkCode(_method: Member, { code }: Code): readonly number[] {
    this.workLeft = maxWork;
    this.missingClass = undefined;
    const successors = zeros(code.length);
    for (let bci = 0; bci < code.length; bci = successors[bci]) {
      successors[bci] = bci + instructionLength(code, bci);
    }
    return successors;
  }

  spend(site: Site, work: number): void {
    if ((this.workLeft -= work) < 0) this.fail(site, 'Method is too complex for its frames');
  }

  fail({ method, bci }: Site, reason: string): never {
    const place = `${this.file.name}.${method.name}${method.descriptor} @${bci}`;
    const { missingClass } = this;
    // Only a slot that became `top` can be the doing of a missing class.
    if (missingClass === undefined || !/: top is not |^Mismatched stack/.test(reason)) {
      throw new StackMapError(`${reason} in ${place}`);
    }
    const message = `Cannot find the class ${missingClass}, whose superclass the frames of ${place} need`;
    throw new StackMapError(message, missingClass);
  }

  badStackMap(site: Site, what: string): never {
    this.fail(site, `StackMapTable format error: ${what}`);
  }

  /**
   * For want of a class this gives `top`, never a guess. That is right as long as the slot is not
   * read again, which is the usual case: two branches have each used it for a variable of their own.
   */
  commonSuperclass(known: Type, incoming: Type): Type {
    const { types } = this;
    const [first, firstMissing] = this.ancestry(types.nameOf(known));
    const [second, secondMissing] = this.ancestry(types.nameOf(incoming));
    const common = second.find((name) => first.includes(name));
    if (common !== undefined) return types.named(common);
    if ((firstMissing ?? secondMissing) === undefined) return Type.object;
    this.missingClass ??= firstMissing ?? secondMissing;
    return Type.top;
  }

  protected assume(_site: Site, from: Type, to: Type): void {
    this.assumed?.add(`${from} ${to}`);
  }

  /** A class and its superclasses below Object, as far as the first that cannot be found. */
  private ancestry(start: string): [names: string[], missing?: string] {
    const names: string[] = [];
    let name: string | null = start;
    while (name !== null && name !== 'java/lang/Object') {
      if (names.includes(name)) throw new StackMapError(`The class ${name} is its own superclass`);
      names.push(name);
      const next: ReturnType<SuperclassOf> =
        name === this.file.name ? (this.file.superName ?? null) : this.superclassOf(name);
      if (next === undefined) return [names, name];
      name = next;
    }
    return [names];
  }
}
