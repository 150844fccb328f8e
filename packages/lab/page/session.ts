import { duration, whole } from '../../compare/page/text.js';
import type { Motion } from '../../compare/src/report/motions.js';
import type { Arrival, InterpreterName, Move, News, Program } from '../common/protocol.js';
import type { Work } from '../lessons/index.js';
import type { Compiler } from './compiler.js';
import type { ConsolePane } from './console.js';
import type { JavaEditor } from './java-editor.js';
import { Remote, Stopped } from './remote.js';
import type { StatusBar } from './status.js';
import type { Position, Workbench } from './workbench.js';

/** A key that is held down must not go on stepping long after. */
const QUEUED_MOVES = 8;
const SLOW_MILLIS = 200;
const COMPILING = 'Compiling with javac';
const ON = { switch: 'on the switch', templates: 'on the simulated templates' };

/** The parts of the page that a Session reads and draws in. */
export interface Surface {
  readonly work: Work;
  readonly editor: JavaEditor;
  readonly console: ConsolePane;
  readonly workbench: Workbench;
  readonly status: StatusBar;
  /** The program has started, stopped or moved. */
  refresh(position: Position | undefined): void;
}

/** Runs, compares or steps through what is in the editor, one thing at a time. */
export class Session {
  /** Set while a program is being stepped through, even past its end. */
  private index: number | undefined;
  private position: Position | undefined;
  private readonly runner: Remote;
  private queue: Promise<void> = Promise.resolve();
  private queued = 0;
  /** Changes at each stop, so that what was under way can tell. */
  private epoch = 0;
  private activity = '';
  private isAwaitingInput = false;

  constructor(
    private readonly surface: Surface,
    private readonly compiler: Compiler,
    library: SharedArrayBuffer,
  ) {
    this.runner = new Remote(library, (news) => this.hear(news));
  }

  get isStepping(): boolean {
    return this.index !== undefined;
  }

  get isPaused(): boolean {
    return this.position !== undefined;
  }

  get isCompiling(): boolean {
    return this.isBusy && this.activity === COMPILING;
  }

  get isBusy(): boolean {
    return this.queued > 0;
  }

  get isActive(): boolean {
    return this.isBusy || this.isPaused;
  }

  /** Runs to the next breakpoint. With none, a run from the start goes at full speed. */
  run(): Promise<void> {
    if (this.position) return this.move('continue');
    this.stop();
    if (this.surface.work.breakpoints.length > 0) return this.move('continue');
    return this.enqueue(async () => {
      const program = await this.compile();
      this.begin('Running');
      const start = performance.now();
      const exitStatus = await this.runner.call('run', program, this.surface.work);
      const { interpreter, usesShark } = this.surface.work;
      const time = duration(performance.now() - start);
      this.finish(exitStatus, ` in ${time} ${ON[interpreter]}${usesShark ? ' with Shark' : ''}`);
    });
  }

  compare(): Promise<void> {
    this.stop();
    return this.enqueue(async () => {
      const program = await this.compile();
      this.begin('Comparing');
      const comparison = await this.runner.call('compare', program, this.surface.work);
      this.surface.workbench.showVerdict(program.fileName, comparison);
      if (comparison.agreement) this.surface.status.say('The interpreters agree.', 'agree');
      else this.surface.status.say('The interpreters differ.', 'differ');
    });
  }

  move(motion: Motion | 'continue'): Promise<void> {
    const isAtEnd = this.isStepping && !this.position;
    if (this.queued >= QUEUED_MOVES || (motion === 'back' ? !this.isStepping : isAtEnd))
      return this.queue;
    // A run at full speed has no steps.
    if (!this.isStepping) this.stop();
    this.index ??= -1;
    return this.enqueue(() => this.travel(motion));
  }

  /** Has the program go on in another interpreter, from where it is. */
  swap(interpreter: InterpreterName): void {
    if (!this.isStepping) return void this.runner.call('swap', interpreter).catch(() => {});
    void this.enqueue(async () => {
      if (!this.position || this.position.moment.interpreter === interpreter) return;
      this.activity = 'Swapping';
      this.arrive((await this.runner.call('swap', interpreter, this.position.index))!, false);
    });
  }

  type(text: string | undefined): void {
    this.runner.call('type', text).catch(() => {});
    if (!this.isAwaitingInput) return;
    this.awaitInput(false);
    this.showActivity();
  }

  stop(): void {
    this.runner.interrupt();
    this.epoch++;
    [this.queue, this.queued] = [Promise.resolve(), 0];
    this.index = this.position = undefined;
    this.awaitInput(false);
    this.surface.workbench.clear();
    this.surface.refresh(undefined);
  }

  /** Shows the position again, in the unit that is now chosen. */
  redraw(): void {
    const { position, surface } = this;
    if (!position) return;
    const { index, moment, instruction } = position;
    const isByInstruction = surface.work.unit === 'instruction';
    surface.workbench.showStep(position, isByInstruction);
    surface.console.showUpTo(index);
    const where = moment.step ? ON[moment.interpreter] : 'in compiled code';
    const part =
      isByInstruction && moment.trace.length > 0
        ? `, instruction ${instruction + 1} of ${moment.trace.length}`
        : '';
    surface.status.say(
      `Paused at step ${whole(index + 1)}${part}, ${where}, in thread "${moment.threadName}".`,
    );
    surface.refresh(position);
  }

  private enqueue(task: () => Promise<void>): Promise<void> {
    const { epoch, surface } = this;
    this.queued++;
    surface.refresh(undefined);
    return (this.queue = this.queue.then(async () => {
      if (epoch !== this.epoch) return;
      // Most steps take no time, and the status would only flicker.
      const timer = setTimeout(() => epoch === this.epoch && this.showActivity(), SLOW_MILLIS);
      try {
        await task().finally(() => clearTimeout(timer));
      } catch (error) {
        if (error instanceof Stopped) return;
        this.stop();
        surface.status.say((error as Error).message, 'differ');
      }
      if (epoch === this.epoch) this.queued--;
      surface.console.draw();
      surface.refresh(undefined);
    }));
  }

  /** @throws Error if there is nothing to run. */
  private async compile(): Promise<Program> {
    const { epoch } = this;
    const { console, editor, work } = this.surface;
    this.begin(COMPILING);
    const { program, problems, text } = await this.compiler.compile(work.source);
    if (epoch !== this.epoch) throw new Stopped();
    console.clear();
    console.add([{ stream: 'err', text, step: 0 }]);
    if (editor.text === work.source) editor.showProblems(problems);
    if (program) return program;
    const error = problems.find(({ severity }) => severity === 'error');
    throw new Error(
      error ? `Line ${error.line}: ${error.message.split('\n')[0]}` : 'There is nothing to run.',
    );
  }

  private async travel(motion: Move['motion']): Promise<void> {
    const { position, surface } = this;
    const { unit, breakpoints } = surface.work;
    const instruction =
      (position?.instruction ?? NaN) + (motion === 'step' ? 1 : motion === 'back' ? -1 : NaN);
    if (unit === 'instruction' && position?.moment.trace[instruction]) {
      this.position = { ...position, instruction };
      return this.redraw();
    }
    if (this.index === -1) await this.runner.call('open', await this.compile(), surface.work);
    this.activity = motion === 'back' ? 'Going back' : 'Running';
    if (motion === 'continue' || this.index === -1) this.begin(this.activity);
    if (motion !== 'back') surface.console.showUpTo(motion === 'continue' ? Infinity : this.index!);
    const move = { from: this.index!, motion, isByLine: unit === 'line', breakpoints };
    const arrival = await this.runner.call('move', move);
    this.arrive(arrival, unit === 'instruction' && arrival.index < move.from);
  }

  private arrive(arrival: Arrival, isAtLastInstruction: boolean): void {
    const { position, surface } = this;
    this.index = arrival.index;
    this.awaitInput(false);
    if ('exitStatus' in arrival) {
      this.position = undefined;
      surface.workbench.clear();
      return this.finish(arrival.exitStatus, `, after ${whole(arrival.index)} steps`);
    }
    const instruction = isAtLastInstruction ? Math.max(0, arrival.moment.trace.length - 1) : 0;
    this.position = { ...arrival, instruction, before: position?.moment };
    this.redraw();
  }

  private begin(activity: string): void {
    this.activity = activity;
    this.showActivity();
  }

  private finish(exitStatus: number, how: string): void {
    this.awaitInput(false);
    this.surface.console.showUpTo(Infinity);
    this.surface.status.say(
      `Finished with status ${exitStatus}${how}.`,
      exitStatus === 0 ? '' : 'differ',
    );
  }

  private hear(news: News): void {
    if (news.kind === 'output') return this.surface.console.add(news.outputs);
    if (news.kind === 'input') this.awaitInput(true);
    this.showActivity(news.kind === 'progress' ? ` ${news.text}` : '');
  }

  private awaitInput(isAwaited: boolean): void {
    const { console } = this.surface;
    if (this.isAwaitingInput === isAwaited) return;
    console.awaitsInput = this.isAwaitingInput = isAwaited;
    if (isAwaited) console.showUpTo(Infinity);
  }

  private showActivity(detail = ''): void {
    const { status } = this.surface;
    if (this.isAwaitingInput) status.say('The program is waiting for input.');
    else status.busy(`${this.activity}…${detail}`);
  }
}
