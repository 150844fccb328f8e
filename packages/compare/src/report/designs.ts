/** This runs in browsers too. */
import type { BytecodeImplementation, Report, StepFacts } from '../model.js';

export type Template = BytecodeImplementation['templates'][number];

/** Looks up what each design does for a Bytecode or a fused form. */
export class Designs {
  private readonly byName: Map<string, BytecodeImplementation>;

  constructor({ implementations, sequences = [] }: Pick<Report, 'implementations' | 'sequences'>) {
    this.byName = new Map([...implementations, ...sequences].map((each) => [each.name, each]));
  }

  of(name: string | undefined): BytecodeImplementation | undefined {
    return this.byName.get(name ?? '');
  }

  template(name: string | undefined, state: string): Template | undefined {
    return this.of(name)?.templates.find(({ entryState }) => entryState === state);
  }

  /**
   * The TosState in which a step is entered, given that of the step before. A single step spills the
   * top of the stack, so this follows the states as normal dispatch would.
   */
  entryState({ dispatchedBy, skipped }: StepFacts, before: string = 'vtos'): string {
    return this.template(dispatchedBy, skipped === 0 ? before : 'vtos')?.exitState ?? 'vtos';
  }
}
