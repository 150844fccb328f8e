import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from '@codemirror/language';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { card, element } from '../../compare/page/dom.js';

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null, tags.standard(tags.typeName)], class: 'keyword' },
  { tag: [tags.number, tags.string, tags.character], class: 'number' },
  { tag: tags.comment, class: 'comment' },
]);

export interface EditorOptions {
  readonly title: string;
  readonly extensions: Extension;
  onEdit(): void;
  /** Tab indents, so Escape is the way out for a keyboard. */
  onEscape(): void;
}

/** CodeMirror in a card. */
export class Editor {
  readonly element: HTMLElement;
  protected readonly view: EditorView;
  private readonly extensions: Extension;

  constructor(
    classes: string,
    hint: string,
    { title, extensions, onEdit, onEscape }: EditorOptions,
  ) {
    this.extensions = [
      extensions,
      history(),
      indentOnInput(),
      indentUnit.of('    '),
      bracketMatching(),
      syntaxHighlighting(HIGHLIGHTS),
      EditorView.lineWrapping,
      keymap.of([
        { key: 'Escape', run: () => (onEscape(), true) },
        // That key runs the program.
        ...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'),
        ...historyKeymap,
        indentWithTab,
      ]),
      EditorView.contentAttributes.of({ 'aria-label': title }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit()),
    ];
    const parent = element('div', 'editor');
    this.view = new EditorView({ parent });
    this.element = card(classes, title, hint, parent);
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Shows another text, with a history of its own. */
  open(doc: string): void {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
  }

  /** Replaces the text in a way that can be undone. */
  replace(insert: string): void {
    if (insert !== this.text)
      this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }
}
