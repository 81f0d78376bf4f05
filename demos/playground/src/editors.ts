import { indentWithTab } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { StreamLanguage } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";
import type { Diagnostic } from "wgcl";

function words(text: string, suffixes = [""]): Record<string, boolean> {
  return Object.fromEntries(text.split(" ").flatMap((word) => suffixes.map((suffix) => [word + suffix, true])));
}

const QUALIFIERS = "kernel global local constant private read_only write_only";
const SHARED = "if else for while switch case default break continue return struct const";

const openCl = clike({
  name: "opencl",
  keywords: words(
    `${SHARED} do goto typedef union enum sizeof static inline volatile restrict ${QUALIFIERS} ${QUALIFIERS.replace(/\b(?=\w)/g, "__")}`,
  ),
  types: {
    ...words("char uchar short ushort int uint long ulong half float double", ["", "2", "3", "4", "8", "16"]),
    ...words("void bool unsigned size_t sampler_t event_t image1d_t image2d_t image3d_t"),
  },
  atoms: words("true false NULL"),
  hooks: { "#": (stream: { eatWhile(pattern: RegExp): boolean }) => stream.eatWhile(/\w/) && "meta" },
});

const wgsl = clike({
  name: "wgsl",
  keywords: words(`${SHARED} fn let var loop continuing enable storage uniform workgroup read read_write`),
  types: words("bool u32 i32 f32 f16 vec2 vec3 vec4 array atomic"),
  atoms: words("true false"),
  hooks: { "@": (stream: { eatWhile(pattern: RegExp): boolean }) => stream.eatWhile(/\w/) && "meta" },
});

/** The extensions of each kind of editor. */
export const LANGUAGES = {
  kernel: [StreamLanguage.define(openCl), lintGutter()],
  host: [javascript()],
  wgsl: [StreamLanguage.define(wgsl), EditorState.readOnly.of(true)],
};

/** What the user does in an editor. */
export interface Handlers {
  onEdit: () => void;
  onRun: () => void;
}

/** One pane of code. */
export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, language: Extension, { onEdit, onRun }: Handlers) {
    const run = () => {
      onRun();
      return true;
    };
    this.#extensions = [
      basicSetup,
      oneDark,
      language,
      Prec.high(keymap.of([{ key: "Mod-Enter", run }, indentWithTab])),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onEdit();
      }),
    ];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Starts afresh, with nothing to undo. */
  set text(doc: string) {
    if (doc !== this.text) this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  /** Underlines the places of errors and warnings. */
  mark(diagnostics: readonly Diagnostic[]): void {
    const { doc } = this.#view.state;
    const marks = diagnostics
      .filter(({ line }) => line >= 1 && line <= doc.lines)
      .map(({ line, column, length, severity, message }) => {
        const { from, text } = doc.line(line);
        const offset = (codePoints: number) => from + Array.from(text).slice(0, codePoints).join("").length;
        return { from: offset(column - 1), to: offset(column - 1 + length), severity, message };
      });
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }
}
