// Keeps each sheet's edits in localStorage, or in memory where that is blocked or full.

import { notice } from "./page.js";

export type Texts = readonly [kernel: string, host: string];

/** What is kept of one sheet. Records that browsers already hold must keep opening. */
export interface Saved {
  edited?: Texts;
  /** What Restore last replaced. */
  replaced?: Texts;
}

const PREFIX = "wgcl-playground/";
/** The records that could not be stored. */
const unstored = new Map<string, Saved>();

export function isTexts(value: unknown): value is Texts {
  return Array.isArray(value) && value.length === 2 && value.every((text) => typeof text === "string");
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function read(sheet: string): Saved {
  const parse = (storage: Storage, key: string): unknown => JSON.parse(storage.getItem(key) ?? "null");
  const saved = unstored.get(sheet) ?? (attempt(() => parse(localStorage, PREFIX + sheet)) as Saved | null | undefined);
  if (saved) return Object.fromEntries(Object.entries(saved).filter(([, texts]) => isTexts(texts)));
  // A tab that was open under an earlier release has its edits here.
  const edited = attempt(() => parse(sessionStorage, sheet));
  if (!isTexts(edited)) return {};
  write(sheet, { edited });
  return { edited };
}

export function write(sheet: string, saved: Saved): void {
  try {
    localStorage.setItem(PREFIX + sheet, JSON.stringify(saved));
    unstored.delete(sheet);
  } catch {
    unstored.set(sheet, saved);
  }
  const warning = "This browser's storage is blocked or full, so edits will not outlast the tab. Share gives a link that holds them.";
  notice("storage", unstored.size > 0 ? warning : undefined);
}

/** The sheets that have a record. */
export function savedSheets(): string[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const stored = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  return [...new Set([...stored, ...unstored.keys()])].sort();
}

/** Calls back when another tab writes a sheet. */
export function onChangeElsewhere(listener: (sheet: string) => void): void {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(PREFIX)) listener(key.slice(PREFIX.length));
  });
}

addEventListener("beforeunload", (event) => {
  if (unstored.size > 0) event.preventDefault();
});
