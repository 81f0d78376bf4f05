/** A failed OpenCL call. */
export class WgclError extends Error {
  override name = "WgclError";

  /** @param code OpenCL's name for the error, such as `CL_INVALID_WORK_GROUP_SIZE`. */
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** One message of a build log. */
export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  file: string;
  /** From 1. */
  line: number;
  /** From 1, in code points. */
  column: number;
  /** How many code points of the line it is about. */
  length: number;
}

/** The messages in a build log that have a place. */
export function diagnostics(log: string): Diagnostic[] {
  const entries = log.matchAll(/^(.*?):(\d+):(\d+): (error|warning): (.*)\n[^\n]*\n\s*(\^~*)$/gm);
  return Array.from(entries, ([, file = "", line, column, severity, message = "", marks = ""]) => ({
    severity: severity === "error" ? "error" : "warning",
    message,
    file,
    line: Number(line),
    column: Number(column),
    length: marks.length,
  }));
}

/** Source that does not build. */
export class BuildError extends WgclError {
  override name = "BuildError";
  /** The log's messages, with their places. */
  readonly diagnostics: Diagnostic[];

  /** @param log The whole build log. */
  constructor(readonly log: string) {
    super("CL_BUILD_PROGRAM_FAILURE", log);
    this.diagnostics = diagnostics(log);
  }
}
