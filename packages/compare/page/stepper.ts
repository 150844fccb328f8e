import type { BytecodeImplementation, Report, StackPicture, Window } from '../src/model.js';
import { machineCode, sourcePlace, switchSource, TOS_STATES, transition } from './code.js';
import { button, card, element, fill, section, withAttributes } from './dom.js';
import { drawStack, stackLegend } from './stack.js';
import { shortInstruction, shortMethod, whole } from './text.js';

const PLAY_MILLIS = 450;
const KEYS = { ArrowLeft: 'back', ArrowRight: 'step', o: 'over', u: 'out' } as const;

/** Shows one step of a window at a time. */
class Stepper {
  readonly controls: HTMLElement;
  readonly panels = element('div', 'stepper');
  private readonly slider: HTMLInputElement;
  private readonly position = element('span', 'position');
  private readonly playButton = button('Play', 'Step by itself', () => this.togglePlay());
  private readonly implementations: Map<string, BytecodeImplementation>;
  private readonly tosStates: string[] = [];
  private index = 0;
  private timer: number | undefined;

  constructor(
    private readonly window: Window,
    implementations: readonly BytecodeImplementation[],
  ) {
    this.implementations = new Map(implementations.map((each) => [each.name, each]));
    // A single step spills the top of the stack, so follow the states as normal dispatch would.
    window.steps.forEach(({ dispatchedBy, skipped }, index) => {
      const before = skipped === 0 ? this.tosStates[index - 1] : 'vtos';
      this.tosStates.push(this.templateOf(dispatchedBy, before)?.exitState ?? 'vtos');
    });
    const range = { type: 'range', max: window.steps.length - 1, 'aria-label': 'Step' };
    this.slider = withAttributes(element('input', ''), range);
    this.slider.addEventListener('input', () => this.show(this.slider.valueAsNumber));
    this.controls = element(
      'div',
      'controls',
      button('← Back', 'The bytecode before (left arrow)', () => this.back()),
      withAttributes(
        button('Step →', 'The next bytecode (right arrow)', () => this.step()),
        {
          class: 'primary',
        },
      ),
      button('Over', 'The next bytecode of this method (o)', () => this.over()),
      button('Out', 'The next bytecode of the caller (u)', () => this.out()),
      this.playButton,
      this.slider,
      this.position,
    );
  }

  back(): void {
    this.show(this.index - 1);
  }

  step(): void {
    this.show(this.index + 1);
  }

  over(): void {
    this.runTo(this.depthAt(this.index));
  }

  out(): void {
    this.runTo(this.depthAt(this.index) - 1);
  }

  show(wanted: number): void {
    const { steps } = this.window;
    const index = (this.index = Math.max(0, Math.min(wanted, steps.length - 1)));
    const step = steps[index];
    const stack = this.stackAt(index);
    const state = this.tosStates[index];
    const implementation = this.implementations.get(step.rewritten);
    const template = this.templateOf(step.rewritten, state);
    this.slider.valueAsNumber = index;
    fill(
      this.position,
      element('b', '', `${whole(index + 1)} / ${whole(steps.length)}`),
      ` bytecode ${whole(step.number)} of the run`,
    );

    const before = new Map(
      this.stackAt(Math.max(0, index - 1)).frames.flatMap(({ words, firstWord }) =>
        words.map((word, offset) => [firstWord - offset, word.value]),
      ),
    );
    const drawing = drawStack(stack, {
      isChanged: (number, { value, area }) =>
        area !== 'header' && value !== '' && before.get(number) !== value,
      cached: TOS_STATES[state],
    });
    fill(
      this.panels,
      this.listing(stack),
      card('zero-stack', 'ZeroStack', stackLegend(), element('div', 'scroller', drawing)),
      element(
        'div',
        'beside',
        card(
          'side-0',
          ['Template of ', element('code', '', step.rewritten)],
          template && transition(template),
          machineCode(template),
        ),
        implementation &&
          card('side-1', 'Switch case', sourcePlace(implementation), switchSource(implementation)),
      ),
    );
    const line = this.panels.querySelector<HTMLElement>('.current')!;
    line.parentElement!.scrollTop = line.offsetTop - line.parentElement!.clientHeight / 2;
  }

  private listing({ frames: [{ method, location }] }: StackPicture): HTMLElement {
    const { skipped, traps } = this.window.steps[this.index];
    const { lines } = this.window.listings.find((listing) => listing.method === method)!;
    const rows = lines.map(({ bci, text }) => {
      const number = element('span', 'offset', String(bci));
      const classes = bci === location!.bci ? 'current' : '';
      return withAttributes(element('div', classes, number, shortInstruction(text)), {
        title: text,
      });
    });
    const { sourceFile, line } = location!;
    return card(
      'method',
      withAttributes(element('span', '', shortMethod(method!)), { title: method }),
      sourceFile && (line === undefined ? sourceFile : `${sourceFile}:${line}`),
      element('div', 'scroller listing', rows),
      (skipped > 0 || traps.length > 0) &&
        element(
          'div',
          'events',
          skipped > 0 &&
            element('p', '', `Passed over ${whole(skipped)} bytecodes of other classes.`),
          traps.map((trap) => element('p', '', element('b', '', 'Trap '), trap)),
        ),
    );
  }

  private templateOf(name: string | undefined, state: string) {
    const templates = this.implementations.get(name ?? '')?.templates;
    return templates?.find(({ entryState }) => entryState === state);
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

  private depthAt(index: number): number {
    const { frames, olderFrames } = this.window.steps[index];
    return frames.length + olderFrames;
  }

  private runTo(depth: number): void {
    let index = this.index + 1;
    while (index < this.window.steps.length && this.depthAt(index) > depth) index++;
    this.show(index);
  }

  private togglePlay(): void {
    const advance = (): void => {
      if (this.index < this.window.steps.length - 1) this.step();
      else this.togglePlay();
    };
    clearInterval(this.timer);
    this.timer = this.timer === undefined ? setInterval(advance, PLAY_MILLIS) : undefined;
    this.playButton.textContent = this.timer === undefined ? 'Play' : 'Pause';
  }
}

/** The stepper, and what starts it once it is on the page. `#step=N` in the address chooses one. */
export function stepperSection(report: Report, window: Window): [HTMLElement, () => void] {
  const stepper = new Stepper(window, report.implementations);
  const lead = `Thread "${window.thread}", before each bytecode. Both interpreters keep this same stack; the template interpreter holds its top in a register.`;
  const start = (): void => {
    stepper.show(Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? 1) - 1);
    document.addEventListener('keydown', (event) => {
      const action = KEYS[event.key as keyof typeof KEYS];
      const isTaken = event.altKey || event.ctrlKey || event.metaKey;
      if (action && !isTaken && !(event.target instanceof HTMLInputElement)) stepper[action]();
    });
  };
  return [section('stepper', 'Step by step', lead, stepper.controls, stepper.panels), start];
}
