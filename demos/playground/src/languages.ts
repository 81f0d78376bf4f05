import { type CompletionSource, ifNotIn } from "@codemirror/autocomplete";
import { javascript, javascriptLanguage } from "@codemirror/lang-javascript";
import { StreamLanguage } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";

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

export const KERNEL: Extension = [StreamLanguage.define(openCl), lintGutter()];
export const WGSL: Extension = [StreamLanguage.define(wgsl), EditorState.readOnly.of(true)];

export function hostLanguage(complete: CompletionSource): Extension {
  const autocomplete = ifNotIn(["LineComment", "BlockComment", "String", "TemplateString"], complete);
  return [javascript(), javascriptLanguage.data.of({ autocomplete }), lintGutter()];
}

/** The line of the first syntax error in JavaScript, which browsers do not report for evaluated code. */
export function lineOfSyntaxError(text: string): number | undefined {
  const cursor = javascriptLanguage.parser.parse(text).cursor();
  while (cursor.next()) {
    if (cursor.type.isError) return text.slice(0, cursor.from).trimEnd().split("\n").length;
  }
  return undefined;
}
