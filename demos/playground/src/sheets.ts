// A sheet is a pair of texts: an example, the user's own, or a shared link. Its name is the URL's fragment.

import { downloadText } from "./files.js";
import { decodeLink, LINK_PREFIX } from "./link.js";
import { read, savedSheets, type Texts, write } from "./storage.js";

/** The title of each sheet, by the name of its two files in examples/. */
const TITLES: Record<string, string> = {
  mine: "My sheet",
  mandelbrot: "Mandelbrot",
  nbody: "N-body",
  relaxation: "Relaxation",
  inversion: "Inversion",
  filter: "Filter",
};

export function nameInUrl(): string {
  const fragment = location.hash.slice(1);
  return Object.hasOwn(TITLES, fragment) || fragment.startsWith(LINK_PREFIX) ? fragment : "mandelbrot";
}

/** The name and title of each sheet. A shared one is listed while it is open or has edits. */
export function listSheets(open: string): [name: string, title: string][] {
  const edited = savedSheets().filter((name) => read(name).edited);
  const shared = [...new Set([...edited, open])].filter((name) => name.startsWith(LINK_PREFIX));
  const numbered = shared.map((name, index): [string, string] => [name, index ? `Shared ${String(index + 1)}` : "Shared"]);
  return [...Object.entries(TITLES), ...numbered];
}

export class Sheet {
  private constructor(
    readonly name: string,
    /** Absent if it did not load, but there are edits to show. */
    private readonly original: Texts | undefined,
  ) {}

  static async open(name: string): Promise<Sheet> {
    if (name.startsWith(LINK_PREFIX)) return new Sheet(name, await decodeLink(name));
    try {
      return new Sheet(name, await Promise.all([downloadText(`examples/${name}.cl`), downloadText(`examples/${name}.js`)]));
    } catch (error) {
      if (read(name).edited) return new Sheet(name, undefined);
      throw error;
    }
  }

  get isShared(): boolean {
    return this.name.startsWith(LINK_PREFIX);
  }

  /** Only the site's own code runs unasked. An edit may be what made the user reload. */
  get runsWhenOpened(): boolean {
    return !this.isShared && !read(this.name).edited;
  }

  get texts(): Texts {
    return read(this.name).edited ?? this.original ?? ["", ""];
  }

  set texts(edited: Texts) {
    write(this.name, { ...read(this.name), edited });
  }

  get canRestore(): boolean {
    return Boolean(this.original && read(this.name).edited);
  }

  get canUndo(): boolean {
    return Boolean(read(this.name).replaced);
  }

  restore(): void {
    write(this.name, { replaced: read(this.name).edited });
  }

  /** Edits made since the restore are kept in turn, so a second undo brings them back. */
  undo(): void {
    const { edited, replaced } = read(this.name);
    write(this.name, { edited: replaced, replaced: edited });
  }
}
