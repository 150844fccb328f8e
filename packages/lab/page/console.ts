import { button, element, fill, withAttributes } from '../../compare/page/dom.js';
import { Pane } from '../../compare/page/pane.js';
import { appendOutput, type Output } from '../common/protocol.js';

/** A browser takes long to lay out more. */
const SHOWN_LINES = 1000;
const REDRAW_MILLIS = 50;

/** What a program prints, and what is typed for it. */
export class ConsolePane extends Pane {
  private outputs: Output[] = [];
  private isCut = false;
  private step = Infinity;
  private timer: number | undefined;
  private readonly field = withAttributes(element('textarea', ''), {
    rows: 1,
    'aria-label': 'Input',
    placeholder: 'Input',
  });
  private readonly endButton: HTMLButtonElement;

  /** @param send Takes a line, or nothing for the end of the input. */
  constructor(send: (text: string | undefined) => void) {
    super('console', 'Console');
    this.field.addEventListener('keydown', (event) => {
      if (
        event.key !== 'Enter' ||
        event.shiftKey ||
        event.ctrlKey ||
        event.metaKey ||
        event.isComposing
      )
        return;
      event.preventDefault();
      send(`${this.field.value}\n`);
      this.field.value = '';
    });
    this.endButton = button('End', 'End the input, as Ctrl+D does at a terminal', () =>
      send(undefined),
    );
    fill(this.footer, this.field, this.endButton);
    this.takesInput = false;
  }

  set takesInput(takes: boolean) {
    this.field.disabled = this.endButton.disabled = !takes;
  }

  /** Draws the eye and the keyboard to the field. */
  set awaitsInput(awaits: boolean) {
    this.element.classList.toggle('awaiting', awaits);
    if (awaits) this.field.focus({ preventScroll: true });
  }

  clear(): void {
    [this.outputs, this.isCut, this.step] = [[], false, Infinity];
    this.draw();
  }

  add(outputs: readonly Output[]): void {
    this.isCut = appendOutput(this.outputs, outputs) || this.isCut;
    this.timer ??= setTimeout(() => this.draw(), REDRAW_MILLIS);
  }

  /** Shows only what had been written by a step. */
  showUpTo(step: number): void {
    this.step = step;
    this.draw();
  }

  /** Shows at once what has been added. */
  draw(): void {
    const { body } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    const spans: HTMLElement[] = [];
    let room = SHOWN_LINES;
    for (const { stream, text, step } of this.outputs.toReversed()) {
      if (step > this.step || room <= 0) continue;
      const lines = text.split(/(?<=\n)/).slice(-room);
      room -= lines.length;
      spans.unshift(element('span', stream, lines.join('')));
    }
    this.entitle('Console', (this.isCut || room <= 0) && 'only the end is kept');
    fill(body, element('pre', '', spans));
  }
}
