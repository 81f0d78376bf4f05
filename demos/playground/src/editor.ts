import { isolateHistory } from "@codemirror/commands";
import { type Diagnostic as Mark, forEachDiagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Extension, Prec, StateEffect, StateField } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { Decoration, type DecorationSet, EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";

/** What the user does in an editor. */
export interface Handlers {
  onRun: () => void;
  onEdit?: () => void;
  /** The cursor has moved to this offset, with no edit. */
  onMove?: (offset: number) => void;
}

/** A message about a line, or about part of it. Lines and columns count from 1, columns in code points. */
export interface Remark {
  severity: "error" | "warning";
  message: string;
  line: number;
  column?: number;
  length?: number;
}

const byPage = Annotation.define<true>();
const setHighlights = StateEffect.define<DecorationSet>();
const highlights = StateField.define({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((effect) => effect.is(setHighlights))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** One pane of code. Tab is left to the browser, so that the keyboard can get out. */
export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, label: string, language: Extension, { onRun, onEdit, onMove }: Handlers) {
    const run = () => {
      onRun();
      return true;
    };
    this.#extensions = [
      basicSetup,
      oneDark,
      language,
      highlights,
      EditorView.contentAttributes.of({ "aria-label": label }),
      Prec.high(keymap.of([{ key: "Mod-Enter", run }])),
      EditorView.updateListener.of(({ transactions, docChanged, selectionSet, state }) => {
        if (transactions.some((transaction) => transaction.annotation(byPage))) return;
        if (docChanged) onEdit?.();
        else if (selectionSet) onMove?.(state.selection.main.head);
      }),
    ];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Starts afresh, with nothing to undo. */
  open(doc: string): void {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  /** Replaces the text in one step that Ctrl+Z undoes. */
  replace(insert: string): void {
    if (insert === this.text) return;
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, annotations: [byPage.of(true), isolateHistory.of("full")] });
  }

  /** Underlines places, instead of those that `source` marked before. */
  mark(source: "build" | "run", remarks: readonly Remark[]): void {
    const { state } = this.#view;
    const marks: Mark[] = [];
    forEachDiagnostic(state, (mark, from, to) => {
      if (mark.source !== source) marks.push({ ...mark, from, to });
    });
    for (const { line, column, length, severity, message } of remarks) {
      if (!this.#has(line)) continue;
      const { from, text } = state.doc.line(line);
      const offset = (codePoints: number) => from + Array.from(text).slice(0, codePoints).join("").length;
      const start = column ? column - 1 : text.length - text.trimStart().length;
      marks.push({ from: offset(start), to: offset(start + (length ?? text.length)), severity, message, source });
    }
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  /** Shades lines, given in order, and scrolls the editor to the first. */
  highlight(lines: readonly number[]): void {
    const view = this.#view;
    const starts = lines.filter((line) => this.#has(line)).map((line) => view.state.doc.line(line).from);
    const shade = Decoration.line({ class: "linked" });
    view.dispatch({ effects: setHighlights.of(Decoration.set(starts.map((start) => shade.range(start)))) });
    // CodeMirror's own scrolling would also move a phone's page away from the source.
    if (starts[0] !== undefined) view.scrollDOM.scrollTop = view.lineBlockAt(starts[0]).top - view.scrollDOM.clientHeight / 4;
  }

  goTo(line: number): void {
    if (!this.#has(line)) return;
    this.#view.dispatch({ selection: { anchor: this.#view.state.doc.line(line).from }, scrollIntoView: true });
    this.#view.focus();
  }

  #has(line: number): boolean {
    return Number.isInteger(line) && line >= 1 && line <= this.#view.state.doc.lines;
  }
}
