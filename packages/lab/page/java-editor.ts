import { java } from '@codemirror/lang-java';
import { type Diagnostic, linter, setDiagnostics } from '@codemirror/lint';
import { type EditorState, RangeSet, StateEffect, StateField, type Text } from '@codemirror/state';
import {
  Decoration,
  EditorView,
  gutterLineClass,
  GutterMarker,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import type { Problem } from '../common/protocol.js';
import { Editor, type EditorOptions } from './editor.js';

const BREAKPOINT = new (class extends GutterMarker {
  override elementClass = 'breakpoint';
})();
const CURRENT = Decoration.line({ class: 'current' });

const setBreakpoints = StateEffect.define<readonly number[]>();
const setCurrent = StateEffect.define<number | undefined>();

const hasLine = (doc: Text, line: number | undefined): line is number =>
  line! >= 1 && line! <= doc.lines;

/** Each is the first character of its line's text, so that it moves with that. */
const breakpoints = StateField.define<readonly number[]>({
  create: () => [],
  update(positions, { changes, effects, newDoc }) {
    const lines = effects.find((effect) => effect.is(setBreakpoints))?.value as
      number[] | undefined;
    if (!lines) return positions.map((position) => changes.mapPos(position, 1));
    return lines
      .filter((line) => hasLine(newDoc, line))
      .map((line) => newDoc.line(line).from + newDoc.line(line).text.search(/\S|$/));
  },
  provide: (field) =>
    gutterLineClass.compute([field], (state) =>
      RangeSet.of(
        linesOf(state).map((line) => BREAKPOINT.range(state.doc.line(line).from)),
        true,
      ),
    ),
});

function linesOf(state: EditorState): number[] {
  return [
    ...new Set(state.field(breakpoints).map((position) => state.doc.lineAt(position).number)),
  ];
}

const current = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, newDoc, docChanged }) {
    const effect = effects.find((each) => each.is(setCurrent));
    if (!effect && !docChanged) return marks;
    const line = effect?.value as number | undefined;
    return hasLine(newDoc, line)
      ? Decoration.set(CURRENT.range(newDoc.line(line).from))
      : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});

function diagnosticsOf(doc: Text, problems: readonly Problem[]): Diagnostic[] {
  return problems.map(({ line, column, severity, message }) => {
    const { from, text } = doc.line(Math.min(line, doc.lines));
    const start = Math.min(column - 1, text.length);
    const length = /^(\w+|.?)/.exec(text.slice(start))![0].length;
    return { from: from + start, to: from + start + length, severity, message };
  });
}

interface JavaEditorOptions extends Pick<EditorOptions, 'onEdit' | 'onEscape'> {
  onBreakpoints(): void;
  check(source: string): Promise<readonly Problem[]>;
}

/** The editor of the program, with its breakpoints, its problems and the line that is running. */
export class JavaEditor extends Editor {
  constructor({ onBreakpoints, check, ...options }: JavaEditorOptions) {
    const toggleAt = (view: EditorView, position: number): boolean => {
      const [lines, { number }] = [linesOf(view.state), view.state.doc.lineAt(position)];
      const changed = lines.includes(number)
        ? lines.filter((line) => line !== number)
        : [...lines, number];
      view.dispatch({ effects: setBreakpoints.of(changed) });
      onBreakpoints();
      return true;
    };
    const extensions = [
      java(),
      breakpoints,
      current,
      lineNumbers({ domEventHandlers: { mousedown: (view, { from }) => toggleAt(view, from) } }),
      keymap.of([{ key: 'F9', run: (view) => toggleAt(view, view.state.selection.main.head) }]),
      linter(async ({ state: { doc } }) => diagnosticsOf(doc, await check(doc.toString())), {
        delay: 900,
      }),
    ];
    super('program', 'F9: breakpoint · Esc: leave', { title: 'Program', extensions, ...options });
  }

  get breakpoints(): readonly number[] {
    return linesOf(this.view.state);
  }

  set breakpoints(lines: readonly number[]) {
    this.view.dispatch({ effects: setBreakpoints.of(lines) });
  }

  mark(line: number | undefined): void {
    this.view.dispatch({ effects: setCurrent.of(line) });
    this.reveal(line);
  }

  showProblems(problems: readonly Problem[]): void {
    const { state } = this.view;
    this.view.dispatch(setDiagnostics(state, diagnosticsOf(state.doc, problems)));
    this.reveal(problems.find(({ severity }) => severity === 'error')?.line);
  }

  /** Scrolls the editor alone. On a narrow screen the reader may be far down the page. */
  private reveal(line: number | undefined): void {
    const { view } = this;
    if (!hasLine(view.state.doc, line)) return;
    view.requestMeasure({
      read: () => view.lineBlockAt(view.state.doc.line(Math.min(line, view.state.doc.lines)).from),
      write({ top, bottom }) {
        const { scrollTop, clientHeight } = view.scrollDOM;
        const isHidden =
          top < scrollTop || bottom + view.defaultLineHeight > scrollTop + clientHeight;
        if (isHidden) view.scrollDOM.scrollTop = top - clientHeight / 2;
      },
    });
  }
}
