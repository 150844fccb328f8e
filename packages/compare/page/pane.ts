import { card, type Child, element, fill, withAttributes } from './dom.js';

/** A card that outlasts what it shows, so that it keeps its focus and its place in the text. */
export class Pane {
  readonly element: HTMLElement;
  readonly body: HTMLElement;
  readonly footer = element('div', 'events');
  private readonly title = element('span', '');
  private readonly note = element('span', '');

  constructor(classes: string, label: string) {
    const attributes = { tabindex: 0, role: 'region', 'aria-label': label };
    this.body = withAttributes(element('div', 'scroller'), attributes);
    this.element = card(classes, this.title, this.note, this.body, this.footer);
    this.entitle(label, '');
    new ResizeObserver(() => this.revealCurrent()).observe(this.body);
  }

  entitle(title: Child, note: Child): void {
    fill(this.title, title);
    fill(this.note, note);
  }

  /** Scrolls the row that is `current` to the middle, unless it can be seen where it is. */
  revealCurrent(): void {
    const { body } = this;
    const row = body.querySelector<HTMLElement>('.current');
    if (!row) return;
    const top = row.offsetTop - body.scrollTop;
    if (top >= 0 && top + 2 * row.offsetHeight <= body.clientHeight) return;
    body.scrollTop = row.offsetTop - (body.clientHeight - row.offsetHeight) / 2;
  }
}
