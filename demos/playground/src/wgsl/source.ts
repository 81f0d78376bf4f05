// Reads OpenCL C roughly, with no preprocessor. It serves hints only.

/** The source with its comments, strings and directives made spaces, so that offsets stay the same. */
export function codeOf(source: string): string {
  return source.replace(/\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))|"(?:\\.|[^"\\\n])*"|^[ \t]*#(?:.*\\\n)*.*/gm, (text) => text.replace(/[^\n]/g, " "));
}

interface Definition {
  name: string;
  parameters: string;
  start: number;
  end: number;
}

function definitions(source: string): Definition[] {
  const code = codeOf(source);
  const found: Definition[] = [];
  let [depth, start, body] = [0, 0, 0];
  for (const { 0: mark, index } of code.matchAll(/[{};]/g)) {
    if (mark === "{" && depth++ === 0) body = index;
    if (mark === "}" && --depth === 0) {
      const [, name, parameters = ""] = /\b(\w+)\s*\(([^()]*)\)\s*$/.exec(code.slice(start, body)) ?? [];
      if (name) found.push({ name, parameters, start, end: index + 1 });
    }
    if (depth === 0) start = index + 1;
  }
  return found;
}

/** The name of the function whose definition holds this offset. */
export function functionAt(source: string, offset: number): string | undefined {
  return definitions(source).find(({ start, end }) => start <= offset && offset <= end)?.name;
}

export function parametersOf(source: string, name: string): string {
  const parameters = definitions(source).find((definition) => definition.name === name)?.parameters;
  return parameters === undefined ? "" : `(${parameters.replace(/\s+/g, " ").trim()})`;
}

/** The line at this offset, with the rest of any statement that it is part of. Empty on a line with no code. */
export function statementAt(source: string, offset: number): string {
  const lines = codeOf(source).split("\n").map((line) => line.trim());
  let first = source.slice(0, offset).split("\n").length - 1;
  let last = first;
  const goesOn = (line?: string) => Boolean(line) && !/[;{}]$|^(?:}\s*)?(?:if|for|while|else)\b.*\)$|\belse$/.test(line ?? "");
  if (!lines[first]) return "";
  while (goesOn(lines[first - 1])) first--;
  while (goesOn(lines[last])) last++;
  return lines.slice(first, last + 1).join(" ");
}
