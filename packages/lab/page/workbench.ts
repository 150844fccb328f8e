import { machineCode } from '../../compare/page/code.js';
import { element, fill } from '../../compare/page/dom.js';
import { Pane } from '../../compare/page/pane.js';
import { StepView } from '../../compare/page/step-view.js';
import { divergenceSection, summary } from '../../compare/page/verdict.js';
import type { BytecodeImplementation, Comparison } from '../../compare/src/model.js';
import { Designs } from '../../compare/src/report/designs.js';
import type { Moment } from '../common/protocol.js';
import type { ConsolePane } from './console.js';
import type { Editor } from './editor.js';
import type { JavaEditor } from './java-editor.js';
import { RegistersPane } from './registers.js';

/** Where the reader stands in a program. */
export interface Position {
  readonly index: number;
  readonly moment: Moment;
  readonly implementations: readonly BytecodeImplementation[];
  /** Which of the moment's machine instructions is next. */
  readonly instruction: number;
  /** What was shown before, to mark the changes. */
  readonly before?: Moment;
}

/** Lays out the panes, and shows in them a step, a verdict or neither. */
export class Workbench {
  readonly element: HTMLElement;
  private readonly view = new StepView();
  private readonly registers = new RegistersPane();
  private readonly verdict = new Pane('comparison', 'Comparison');

  constructor(
    private readonly editor: JavaEditor,
    handlers: Editor,
    console: ConsolePane,
  ) {
    const { view, registers, verdict } = this;
    const column = (classes: string, ...panes: { element: HTMLElement }[]): HTMLElement =>
      element(
        'div',
        `column ${classes}`,
        panes.map((pane) => pane.element),
      );
    this.element = element(
      'main',
      '',
      column('left', editor, handlers, view.method),
      column('middle', view.stack),
      column('right', verdict, view.template, registers, view.switchCase, console),
    );
    this.clear();
  }

  clear(): void {
    this.element.dataset.shows = 'nothing';
    this.editor.mark(undefined);
  }

  showStep(
    { moment, implementations, instruction, before }: Position,
    isByInstruction: boolean,
  ): void {
    const { view } = this;
    const { step, trace, interpreter } = moment;
    this.element.dataset.shows = isByInstruction ? 'instruction' : 'step';
    this.element.dataset.interpreter = step ? interpreter : 'shark';
    this.editor.mark(moment.sourceLine);
    const designs = new Designs({ implementations });
    const showsCache = interpreter === 'templates';
    view.show({
      ...moment,
      step,
      before: before?.threadId === moment.threadId ? before.stack : undefined,
      designs,
      showsCache,
    });
    if (!isByInstruction) return;
    this.registers.show(trace[instruction], trace[instruction - 1] ?? before?.trace.at(-1));
    if (trace.length === 0) return;
    // What ran takes the place of the template, which also has the paths that did not.
    const lines = trace.map((line, at) =>
      at > 0 && line.codelet !== trace[at - 1].codelet
        ? { ...line, comments: [`in ${line.codelet}`, ...line.comments] }
        : line,
    );
    fill(view.template.body, machineCode({ lines }, instruction));
    fill(view.template.footer);
    view.template.revealCurrent();
  }

  showVerdict(title: string, comparison: Comparison): void {
    const { divergence } = comparison;
    if (divergence?.location?.sourceFile === title) this.editor.mark(divergence.location.line);
    this.element.dataset.shows = 'verdict';
    fill(
      this.verdict.body,
      summary({ title, ...comparison }),
      divergence && divergenceSection(comparison, divergence),
    );
  }
}
