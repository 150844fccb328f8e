import type { Report, StackPicture, Window } from '../src/model.js';
import { Designs } from '../src/report/designs.js';
import { type Motion, type Place, stopsAt } from '../src/report/motions.js';
import { StepAddress } from './address.js';
import { Choice, listenForMotions, motionButtons } from './controls.js';
import { button, element, fill, section, withAttributes } from './dom.js';
import { SourcePane } from './source.js';
import { StepView } from './step-view.js';
import { shortMethod, whole } from './text.js';

const PLAY_MILLIS = 450;
const TITLE = 'Step by step';

function endingOf({ end, steps, listings }: Window): string {
  const why = {
    return: `${shortMethod(listings[0].method)} has ended`,
    exit: 'the thread ran no further',
    limit: `the program goes on, but a report keeps only these ${whole(steps.length)} steps. --compare-filter=PATTERN starts at another method`,
  };
  return `The recording ends here: ${why[end]}.`;
}

/** Shows one step of a window at a time. */
class Stepper {
  readonly controls: HTMLElement;
  readonly notice = withAttributes(element('p', 'notice'), { role: 'status' });
  readonly panels: HTMLElement;
  private readonly view = new StepView();
  private readonly designs: Designs;
  private readonly source: SourcePane;
  private readonly slider: HTMLInputElement;
  private readonly position = element('span', 'position');
  private readonly playButton = button('Play', 'Step by itself', () => this.togglePlay());
  private readonly unit = new Choice('by', {
    bytecode: ['bytecode', 'Stop before each bytecode'],
    line: ['line', 'Stop at the start of each line of source'],
  });
  private readonly address = new StepAddress((step) => this.follow(step));
  private readonly tosStates: string[] = [];
  private index = 0;
  private timer: number | undefined;

  constructor(
    report: Report,
    private readonly window: Window,
  ) {
    const designs = (this.designs = new Designs(report));
    for (const step of window.steps) {
      this.tosStates.push(designs.entryState(step, this.tosStates.at(-1)));
    }
    const { view } = this;
    this.source = new SourcePane(new Map(Object.entries(report.sources ?? {})));
    const range = { type: 'range', max: window.steps.length - 1, 'aria-label': 'Step' };
    this.slider = withAttributes(element('input', ''), range);
    this.slider.addEventListener('input', () => this.goTo(this.slider.valueAsNumber));
    this.controls = element(
      'div',
      'controls',
      motionButtons((motion) => this.move(motion)),
      this.playButton,
      this.unit.element,
      this.slider,
      this.position,
    );
    this.panels = element(
      'div',
      'stepper',
      element('div', 'beside', this.source.element, view.method.element),
      view.stack.element,
      element('div', 'beside', view.template.element, view.switchCase.element),
    );
    listenForMotions(
      (motion) => this.move(motion),
      () => this.isOnScreen(),
    );
  }

  show(wanted: number): void {
    const { steps } = this.window;
    const index = (this.index = Math.max(0, Math.min(wanted, steps.length - 1)));
    const step = steps[index];
    const stack = this.stackAt(index);
    this.slider.valueAsNumber = index;
    fill(
      this.position,
      element('b', '', `${whole(index + 1)} / ${whole(steps.length)}`),
      ` bytecode ${whole(step.number)} of the run`,
    );
    fill(this.notice, index === steps.length - 1 && endingOf(this.window));
    this.view.show({
      step,
      designs: this.designs,
      stack,
      before: this.stackAt(Math.max(0, index - 1)),
      listing: this.listingOf(stack.frames[0].method)!,
      state: this.tosStates[index],
      showsCache: true,
    });
    this.source.show(
      stack.frames.flatMap(({ method, location }) =>
        location ? { path: this.listingOf(method)?.sourcePath, location } : [],
      ),
    );
  }

  /** Goes where the address says, and has it say so if that is out of range. */
  private follow(step: number | undefined): void {
    this.show((step ?? 1) - 1);
    if (step === undefined) return;
    if (step !== this.index + 1) this.goTo(this.index);
    if (!this.isOnScreen()) this.controls.parentElement!.scrollIntoView();
  }

  private goTo(index: number): void {
    this.show(index);
    this.address.write(this.index + 1);
  }

  private move(motion: Motion): void {
    const direction = motion === 'back' ? -1 : 1;
    const from = this.placeAt(this.index);
    const isByLine = this.unit.value === 'line';
    let index = this.index + direction;
    while (this.window.steps[index] && !stopsAt(motion, isByLine, from, this.placeAt(index))) {
      index += direction;
    }
    this.goTo(index);
  }

  private isOnScreen(): boolean {
    // Less than this much of it, under the bar or at the foot of the screen, shows nothing.
    const sliver = 100;
    return (
      this.panels.getBoundingClientRect().bottom > sliver &&
      this.controls.getBoundingClientRect().top < innerHeight
    );
  }

  private listingOf(method: string | undefined) {
    return this.window.listings.find((listing) => listing.method === method);
  }

  private stackAt(index: number): StackPicture {
    const { steps, frames, words } = this.window;
    return {
      olderFrames: steps[index].olderFrames,
      frames: steps[index].frames.map((frame) => ({
        ...frames[frame],
        words: frames[frame].words.map((word) => words[word]),
      })),
    };
  }

  private placeAt(index: number): Place {
    const { frames, olderFrames, isOwn, startsLine } = this.window.steps[index];
    return { depth: frames.length + olderFrames, isOwn, startsLine };
  }

  private togglePlay(): void {
    const advance = (): void => {
      if (this.index < this.window.steps.length - 1) this.move('step');
      else this.togglePlay();
    };
    clearInterval(this.timer);
    this.timer = this.timer === undefined ? setInterval(advance, PLAY_MILLIS) : undefined;
    this.playButton.textContent = this.timer === undefined ? 'Play' : 'Pause';
  }
}

/** The stepper, or why there is none. `#step=N` in the address chooses a step. */
export function stepperSection(report: Report, window: Window | undefined): HTMLElement {
  if (!window) {
    const sought = report.filter === undefined ? 'is a main method' : `matches ${report.filter}`;
    return section(
      'stepper',
      TITLE,
      `There is nothing to step through: no method that ran ${sought}.`,
    );
  }
  const stepper = new Stepper(report, window);
  stepper.show(0);
  const lead = `Thread "${window.thread}", before each bytecode. Both interpreters keep this same stack; the template interpreter holds its top in a register.`;
  return section('stepper', TITLE, lead, stepper.controls, stepper.notice, stepper.panels);
}
