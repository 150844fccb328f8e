import type { FusedForm, Listing, StackPicture, StepFacts } from '../src/model.js';
import type { Designs } from '../src/report/designs.js';
import { machineCode, sourcePlace, switchSource, TOS_STATES, transition } from './code.js';
import { button, type Child, element, fill, withAttributes } from './dom.js';
import { Pane } from './pane.js';
import { drawStack, stackLegend } from './stack.js';
import { shortInstruction, shortMethod, whole } from './text.js';

/** All that is shown of one step. */
export interface Scene {
  /** Missing where compiled code has stopped. */
  readonly step: StepFacts | undefined;
  readonly designs: Designs;
  readonly stack: StackPicture;
  /** The stack of the step before, to mark what has changed. */
  readonly before?: StackPicture;
  readonly listing: Listing;
  /** The TosState in which its template is entered. */
  readonly state: string;
  /** False where no register holds the top of the stack, since the switch is running. */
  readonly showsCache: boolean;
}

/** The panes that show a step: its method, the ZeroStack, its template and its switch case. */
export class StepView {
  readonly method = new Pane('method', 'Bytecodes');
  readonly stack = new Pane('zero-stack', 'ZeroStack');
  readonly template = new Pane('side-0 template', 'Template');
  readonly switchCase = new Pane('side-1 switch-case', 'Switch case');
  /** By side: whether the reader has asked for the code of fused forms. */
  private readonly showsFused = [false, false];
  private scene: Scene | undefined;

  constructor() {
    this.stack.entitle('ZeroStack', stackLegend());
  }

  show(scene: Scene): void {
    this.scene = scene;
    this.showListing(scene);
    this.showStack(scene);
    this.showDesigns(scene);
  }

  private showListing({ step, stack, listing }: Scene): void {
    const { skipped = 0, traps = [], fused = [null, null] } = step ?? {};
    const { bci: current, sourceFile, line } = stack.frames[0].location!;
    const rows = listing.lines.map(({ bci, text }) => {
      const brackets = fused.map((form, side) =>
        element('span', `bracket side-${side}${form?.bcis.includes(bci) ? ' fused' : ''}`),
      );
      const row = element(
        'div',
        bci === current ? 'current' : '',
        brackets,
        element('span', 'offset', String(bci)),
        element('span', '', shortInstruction(text)),
      );
      return withAttributes(row, { title: text });
    });
    const { method } = this;
    method.entitle(
      withAttributes(element('span', '', shortMethod(listing.method)), { title: listing.method }),
      sourceFile && (line === undefined ? sourceFile : `${sourceFile}:${line}`),
    );
    fill(method.body, element('div', 'listing', rows));
    fill(
      method.footer,
      skipped > 0 && element('p', '', `Passed over ${whole(skipped)} bytecodes of other classes.`),
      traps.map((trap) => element('p', '', element('b', '', 'Trap '), trap)),
    );
    method.revealCurrent();
  }

  private showStack({ stack, before = stack, state, showsCache }: Scene): void {
    const values = new Map(
      before.frames.flatMap(({ words, firstWord }) =>
        words.map((word, offset) => [firstWord - offset, word.value]),
      ),
    );
    const drawing = drawStack(stack, {
      isChanged: (number, { value, area }) =>
        area !== 'header' && value !== '' && values.get(number) !== value,
      cached: showsCache ? TOS_STATES[state] : undefined,
    });
    // A reader who has scrolled down is looking at old words, which keep their height over the floor.
    const { body } = this.stack;
    const fromFloor = body.scrollTop > 0 ? body.scrollHeight - body.scrollTop : undefined;
    fill(body, drawing);
    if (fromFloor !== undefined) body.scrollTop = body.scrollHeight - fromFloor;
  }

  private showDesigns({ step, designs, stack, state }: Scene): void {
    if (!step) {
      for (const pane of [this.template, this.switchCase]) {
        pane.entitle(pane === this.template ? 'Template' : 'Switch case', '');
        fill(pane.body, element('p', 'more', 'None: compiled code is running.'));
        fill(pane.footer);
      }
      return;
    }
    const { rewritten, fused } = step;
    const names = fused.map((form, side) => (this.showsFused[side] && form?.name) || rewritten);
    // In the middle of a fused form, the state in which it was entered has passed.
    const isEntry = names[0] === rewritten || fused[0]!.bcis[0] === stack.frames[0].location!.bci;
    const template = designs.template(names[0], isEntry ? state : 'vtos');
    this.template.entitle(
      ['Template of ', element('code', '', names[0])],
      template && transition(template),
    );
    fill(this.template.body, machineCode(template));
    fill(this.template.footer, this.fusedNote(fused[0], 0));

    const implementation = designs.of(names[1]);
    this.switchCase.entitle('Switch case', implementation && sourcePlace(implementation));
    fill(this.switchCase.body, implementation && switchSource(implementation));
    fill(this.switchCase.footer, this.fusedNote(fused[1], 1));
  }

  private fusedNote(form: FusedForm | null, side: number): Child {
    if (!form) return undefined;
    const toggle = button(form.name, 'Show the code of this fused form', () => {
      this.showsFused[side] = !this.showsFused[side];
      this.showDesigns(this.scene!);
      [this.template, this.switchCase][side].footer.querySelector('button')!.focus();
    });
    toggle.ariaPressed = String(this.showsFused[side]);
    return element('p', 'fused-note', 'At full speed, fused into ', toggle);
  }
}
