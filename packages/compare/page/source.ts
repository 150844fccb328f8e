import type { BytecodeLocation } from '../src/model.js';
import { element, fill } from './dom.js';
import { Pane } from './pane.js';

/** Shows the source file of a step, with its line marked. */
export class SourcePane extends Pane {
  private path: string | undefined;

  constructor(private readonly sources: ReadonlyMap<string, string>) {
    super('source', 'Source');
  }

  /** Shows the youngest of these calls that has its source here. */
  show(calls: readonly { path: string | undefined; location: BytecodeLocation }[]): void {
    const call = calls.find(({ path }) => this.sources.has(path ?? ''));
    if (!call) {
      this.path = undefined;
      this.entitle('Source', '');
      const missing = `${calls[0].path ?? 'Its source'} was not found. --compare-sources=PATH says where to look.`;
      fill(this.body, element('p', 'more', missing));
      return;
    }
    if (call.path !== this.path) {
      const lines = this.sources.get((this.path = call.path!))!.split(/\r\n?|\n/);
      const rows = lines.map((text, index) =>
        element('div', '', element('span', 'offset', String(index + 1)), element('span', '', text)),
      );
      fill(this.body, element('div', 'listing', rows));
    }
    this.entitle(call.location.sourceFile, call !== calls[0] && 'in a call from this line');
    this.body.querySelector('.current')?.classList.remove('current');
    this.body.firstElementChild!.children[(call.location.line ?? 0) - 1]?.classList.add('current');
    this.revealCurrent();
  }
}
