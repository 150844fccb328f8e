import { javascript } from '@codemirror/lang-javascript';
import {
  Choice,
  keyedButton,
  listenForMotions,
  motionButtons,
} from '../../compare/page/controls.js';
import { button, type Child, element, fill, withAttributes } from '../../compare/page/dom.js';
import type { InterpreterName } from '../common/protocol.js';
import { lessons, type Unit, type Work } from '../lessons/index.js';
import { Compiler } from './compiler.js';
import { ConsolePane } from './console.js';
import { Editor } from './editor.js';
import { JavaEditor } from './java-editor.js';
import { Session, type Surface } from './session.js';
import { StatusBar } from './status.js';
import { decodeShare, encodeShare, loadWork, saveWork } from './work.js';
import { type Position, Workbench } from './workbench.js';

/** A lesson's paragraph, with its marks made into elements. */
function paragraph(text: string): Child[] {
  return text.split(/(`.*?`|\*.*?\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return element(part[0] === '`' ? 'code' : 'b', '', part.slice(1, -1));
  });
}

/** The page: its controls, the lesson that is open, and the reader's work on it. */
export class Lab implements Surface {
  readonly status = new StatusBar();
  readonly console = new ConsolePane((text) => this.session?.type(text));
  readonly editor = new JavaEditor({
    onEdit: () => this.edited(),
    onEscape: () => this.motions[1].focus(),
    onBreakpoints: () => this.changedBreakpoints(),
    check: (source) =>
      this.compiler?.compile(source).then(
        ({ problems }) => problems,
        () => [],
      ) ?? Promise.resolve([]),
  });
  private readonly handlers = new Editor('handlers side-1', 'JavaScript', {
    title: 'Your handlers',
    extensions: javascript(),
    onEdit: () => this.edited(),
    onEscape: () => this.motions[1].focus(),
  });
  readonly workbench = new Workbench(this.editor, this.handlers, this.console);

  private readonly menu = withAttributes(element('select', ''), { 'aria-label': 'Lesson' });
  private readonly text = element('p', 'lesson');
  private readonly runButton = keyedButton('Run', 'Ctrl+↵', 'Run to the next breakpoint', () =>
    this.session?.run(),
  );
  private readonly stopButton = button('Stop', 'End the program', () => this.stop());
  private readonly motions = motionButtons((motion) => this.session?.move(motion));
  private readonly unit = new Choice<Unit>(
    'by',
    {
      line: ['line', 'Stop at the start of each line of source'],
      bytecode: ['bytecode', 'Stop before each bytecode'],
      instruction: ['instruction', 'Stop before each machine instruction of the templates'],
    },
    (unit) => {
      this.session?.redraw();
      if (unit === 'instruction') this.choose((this.interpreter.value = 'templates'));
      this.save();
    },
  );
  private readonly interpreter = new Choice<InterpreterName>(
    'on',
    {
      switch: ['Switch', 'Go on in the CppInterpreter'],
      templates: ['Templates', 'Go on in the TemplateInterpreter, on a simulated x86-64 processor'],
    },
    (name) => this.choose(name),
  );
  private readonly shark = withAttributes(element('input', ''), { type: 'checkbox' });
  private readonly controls: HTMLElement;
  private lesson = lessons[0];
  private compiler: Compiler | undefined;
  private session: Session | undefined;

  constructor() {
    this.runButton.className = 'primary run';
    this.controls = element(
      'fieldset',
      'controls',
      element('span', 'group', this.runButton, this.stopButton),
      element('span', 'group', this.motions),
      this.unit.element,
      this.interpreter.element,
      withAttributes(element('label', '', this.shark, 'Shark'), {
        title: 'Compile hot methods to WebAssembly',
      }),
      button('Compare', 'Run on two interpreters in lockstep', () => this.session?.compare()),
    );
    this.controls.toggleAttribute('disabled', true);
    const bar = element(
      'div',
      '',
      element('h1', '', 'zerospot lab'),
      this.menu,
      button('Reset', 'Put this lesson back as it was. The editor can undo that', () =>
        this.reset(),
      ),
      button('Share', 'Copy a link that holds this program', () => this.share()),
    );
    document.body.append(
      element('nav', '', bar),
      this.text,
      this.controls,
      this.workbench.element,
      this.status.element,
    );
    this.listen();
  }

  get work(): Work {
    return {
      source: this.editor.text,
      breakpoints: this.editor.breakpoints,
      handlers: this.lesson.handlers && this.handlers.text,
      interpreter: this.interpreter.value,
      usesShark: this.shark.checked,
      unit: this.unit.value,
    };
  }

  /** Opens what the address names: a lesson, or a shared program. */
  async follow(): Promise<void> {
    const id = location.hash.slice(1);
    const code = /^share=(.*)/.exec(id)?.[1];
    const shared = code === undefined ? undefined : await decodeShare(code).catch(() => undefined);
    this.lesson = shared ?? lessons.find((each) => each.id === id) ?? lessons[0];
    const listed = shared ? [...lessons, shared] : lessons;
    fill(
      this.menu,
      listed.map(({ id, title }) => new Option(title, id)),
    ).value = this.lesson.id;
    fill(this.text, paragraph(this.lesson.text));
    if (code !== undefined && !shared) {
      fill(
        this.text,
        element(
          'b',
          'differ',
          'This link is damaged or cut short, so here is the first lesson instead.',
        ),
      );
    }
    document.title = `${this.lesson.title} · zerospot lab`;
    const work = loadWork(this.lesson);
    this.handlers.element.hidden = work.handlers === undefined;
    this.handlers.open(work.handlers ?? '');
    this.editor.open(work.source);
    this.adopt(work);
    await this.greet();
  }

  /** Brings the controls to life, once the workers' archive is there. */
  async start(library: SharedArrayBuffer): Promise<void> {
    this.compiler = new Compiler(library);
    this.session = new Session(this, this.compiler, library);
    this.controls.toggleAttribute('disabled', false);
    await this.greet();
    this.compiler.warmUp();
  }

  refresh(position: Position | undefined): void {
    const { isActive, isPaused, isBusy, isStepping } = this.session!;
    this.workbench.element.dataset.busy = String(isBusy);
    if (position) this.interpreter.value = position.moment.interpreter;
    this.runButton.firstChild!.textContent = isPaused ? 'Continue ' : 'Run ';
    this.stopButton.ariaDisabled = String(!isActive);
    this.motions[0].ariaDisabled = String(!isStepping);
    const hadInput = this.console.footer.contains(document.activeElement);
    this.console.takesInput = isActive;
    if (hadInput && (position || !isActive)) (position ? this.motions[1] : this.runButton).focus();
  }

  private listen(): void {
    addEventListener('hashchange', () => this.follow());
    this.menu.addEventListener('change', () => (location.hash = this.menu.value));
    this.shark.addEventListener('change', () => {
      if (this.session?.isActive)
        this.stop('Shark is chosen at the start, so run the program again.');
      this.save();
    });
    listenForMotions(
      (motion) => this.session!.move(motion),
      () => this.session !== undefined && (this.session.isStepping || !this.session.isActive),
    );
    document.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      void this.session?.run();
    });
  }

  /** A lesson that is as it was written runs by itself, so that the page shows what its text tells of. */
  private async greet(): Promise<void> {
    const { session, lesson, work } = this;
    if (!session) return;
    this.stop('Ready.');
    this.console.clear();
    const isUntouched = work.source === lesson.source && work.handlers === lesson.handlers;
    if (isUntouched && lessons.slice(0, -1).includes(lesson)) await session.run();
  }

  private adopt({ breakpoints, interpreter, usesShark, unit }: Work): void {
    this.editor.breakpoints = breakpoints;
    this.interpreter.value = interpreter;
    this.shark.checked = usesShark;
    this.unit.value = unit;
  }

  private reset(): void {
    this.editor.replace(this.lesson.source);
    this.handlers.replace(this.lesson.handlers ?? '');
    this.adopt(this.lesson);
    this.save();
    void this.greet();
  }

  private choose(interpreter: InterpreterName): void {
    if (interpreter === 'switch' && this.unit.value === 'instruction') this.unit.value = 'bytecode';
    this.session?.swap(interpreter);
    this.save();
  }

  private stop(words?: string): void {
    if (words === undefined && !this.session?.isActive) return;
    if (words === undefined && this.session!.isCompiling) this.compiler!.interrupt();
    this.session?.stop();
    this.status.say(words ?? 'Stopped.');
  }

  private changedBreakpoints(): void {
    if (this.shark.checked && this.session?.isPaused) {
      this.status.say('Compiled code passes a breakpoint that is set after the start.');
    }
    this.save();
  }

  private edited(): void {
    // The editor allows no change to itself while it reports one.
    if (this.session?.isStepping)
      queueMicrotask(() => this.stop('Stopped, since the program has changed.'));
    this.save();
  }

  private save(): void {
    if (saveWork(this.lesson, this.work)) return;
    this.status.say(
      'This browser is not saving your work. Share makes a link that holds it.',
      'differ',
    );
  }

  private async share(): Promise<void> {
    const link = new URL(`#share=${await encodeShare(this.work)}`, location.href).href;
    const isCopied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    const field = withAttributes(element('input', 'link'), {
      readonly: '',
      value: link,
      'aria-label': 'Link',
    });
    const without = this.work.handlers === undefined ? '' : ', without your handlers';
    this.status.say([
      `${isCopied ? 'Copied' : 'Copy'} this link to your program${without}: `,
      field,
    ]);
    field.select();
  }
}
