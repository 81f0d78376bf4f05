// Finds a source line's WGSL by name. The compiler names a value after the variable that holds it, with a number for
// each lane or later value (`z`, `z_0`, `next_z`), and calls the others `t`, `t2` and so on.

import { codeOf, functionAt, statementAt } from "./source.js";

const ASSIGNED = /(?<![.\w]|->)([a-z_]\w*)\s*(?:\[(?:[^[\]]|\[[^[\]]*\])*\]\s*|(?:\.|->)\w+\s*)*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)/gi;
const INCREMENTED = /(?:\+\+|--|\b(?:atomic_\w+|write_image\w+)\s*\(\s*&?)([a-z_]\w*)/gi;
const SET_IN_WGSL = /^\s*(?:let |var )?(\w+)(?:\[.*?\]|\.\w+)*(?::[^=]*)? [-+*/|&^]?= |atomic(?!Load)\w+\(&(\w+)/;
const TEMPORARY = /^t\d*$/;

function words(text: string): string[] {
  return text.match(/(?<![.\w])[a-z_]\w*/gi) ?? [];
}

/** The indices of the lines of one WGSL function: `wanted` if it was not inlined, and otherwise the entry point. */
function rangeOf(lines: string[], wanted = ""): number[] {
  const own = lines.findIndex((line) => line.startsWith(`fn ${wanted}(`));
  const start = own >= 0 ? own : lines.findIndex((line) => line.startsWith("@compute")) + 1;
  return Array.from({ length: Math.max(0, lines.indexOf("}", start) - start) }, (_, index) => start + index);
}

/** Adds the lines of the unnamed values that the given ones use. */
function withTemporaries(lines: string[], range: number[], given: number[]): number[] {
  const [found, used] = [new Set(given), new Set<string>()];
  for (const index of range.toReversed()) {
    const line = lines[index] ?? "";
    if (used.has(SET_IN_WGSL.exec(line)?.[1] ?? "")) found.add(index);
    if (found.has(index)) for (const word of words(line)) if (TEMPORARY.test(word)) used.add(word);
  }
  return range.filter((index) => found.has(index));
}

/** The WGSL lines, from 1, for the source's line at `offset`, and a sentence on how they were chosen. */
export function linesFor(source: string, offset: number, wgsl: string): { lines: number[]; caption?: string } {
  const statement = statementAt(source, offset);
  if (!/\w/.test(statement)) return { lines: [] };
  const lines = wgsl.split("\n");
  const range = rangeOf(lines, functionAt(source, offset));
  const inSource = new Set(words(codeOf(source)));
  const isFrom = (name: string, word: string) =>
    !TEMPORARY.test(word) && (word === name || (!inSource.has(word) && new RegExp(`^(next_)?${name}[\\d_]*$`).test(word)));
  const uses = (line: string, name: string) => words(line).some((word) => isFrom(name, word));
  const sets = (line: string, name: string) => isFrom(name, SET_IN_WGSL.exec(line)?.slice(1).join("") ?? "");
  const matches = [ASSIGNED, INCREMENTED].flatMap((pattern) => [...statement.matchAll(pattern)]);
  const targets = [...new Set(matches.map(([, name = ""]) => name))];
  const tested = [...new Set(words(statement))].filter((name) => range.some((index) => sets(lines[index] ?? "", name)));

  const rules: [applies: boolean, what: string, test: (line: string) => boolean][] = [
    [/\b(__)?kernel\b/.test(statement), "the entry point", (line) => line.startsWith("fn ")],
    [/\bbarrier\b/.test(statement), "every barrier", (line) => line.includes("Barrier(")],
    [/\bprintf\b/.test(statement), "every use of printf's buffer", (line) => /\breport\b/.test(line)],
    [true, `every line that sets ${targets.join(" or ")}`, (line) => targets.some((name) => sets(line, name))],
    [
      /\b(if|for|while)\b/.test(statement) && tested.length > 0,
      `every test of ${tested.join(" and ")}`,
      (line) => /\bif /.test(line) && tested.every((name) => uses(line, name)),
    ],
  ];
  for (const [applies, what, test] of rules) {
    const found = applies ? range.filter((index) => test(lines[index] ?? "")) : [];
    if (found.length > 0) return { lines: withTemporaries(lines, range, found).map((index) => index + 1), caption: `Shaded: ${what}.` };
  }
  return { lines: [], caption: "No WGSL of this kernel bears a name from that line. Its values may be folded into others." };
}
