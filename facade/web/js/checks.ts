// A call that cannot work throws. One that can, but is probably a mistake, warns: working programs may make it.

import type { ArrayType, TypedArray } from "./arrays.js";

const warned = new Set<string>();

/** @internal Writes to the console, once for each message. */
export function warn(message: string): void {
  if (warned.has(message)) return;
  warned.add(message);
  console.warn(`wgcl: ${message}`);
}

/** @internal A value as a message names it: `undefined`, `the string "a"`, `a Float32Array`. */
export function describe(value: unknown): string {
  if (typeof value === "string") return `the string ${JSON.stringify(value.slice(0, 40))}`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return "a plain array";
  if (value instanceof Promise) return "a promise, which needs an await";
  if (!(Symbol.toStringTag in value)) return `{ ${Object.keys(value).slice(0, 4).join(", ")} }`;
  const tag = String(value[Symbol.toStringTag]);
  return `${/^[aeio]/i.test(tag) ? "an" : "a"} ${tag}`;
}

/** @internal */
export function wrongType(what: string, wanted: string, value: unknown): TypeError {
  return new TypeError(`${what} must be ${wanted}, not ${describe(value)}`);
}

/** @internal */
export function expectOneOf(what: string, value: unknown, names: readonly string[]): void {
  if (!names.includes(String(value))) throw new TypeError(`'${String(value)}' is no ${what}; use one of ${names.join(", ")}`);
}

/** @internal */
export function checkKeys(what: string, given: unknown, keys: readonly string[]): void {
  if (typeof given !== "object" || given === null) {
    warn(`${what} must be { ${keys.join(", ")} }, so ${describe(given)} is ignored`);
    return;
  }
  for (const key of Object.keys(given)) {
    if (!keys.includes(key)) warn(`'${key}' is ignored in ${what}, whose keys are ${keys.join(", ")}`);
  }
}

/** @internal Bytes suit everything, and a sign makes no difference to a copy. */
export function checkElements(call: string, from: { name: string }, to: ArrayType<TypedArray>): void {
  const [given, wanted] = [from, to].map(({ name }) => name.replace("Uint", "Int").replace("Float16", "Int16"));
  const isTyped = (name = "") => /^(Big)?(Int|Float)(16|32|64)Array$/.test(name);
  if (given !== wanted && isTyped(given) && isTyped(wanted)) {
    warn(`${call} copies the bits of ${from.name} into ${to.name} elements, without converting the values`);
  }
}
