export const EXIT_FAILED = 1;
export const EXIT_USAGE = 2;

/** An error meant for the user. Its message reads `where: what is wrong. What to do.` */
export class Problem extends Error {
  readonly exitCode: number;

  constructor(where: string, wrong: string, fix: string, exitCode = EXIT_FAILED) {
    super(`${where}: ${wrong}. ${fix}.`);
    this.exitCode = exitCode;
  }

  /** One that another ctl process has put into words. */
  static relayed(message: string, exitCode: number): Problem {
    return Object.assign(new Problem("", "", "", exitCode), { message });
  }
}

/** A wrong call or a wrong file, as opposed to work that failed. */
export class UsageProblem extends Problem {
  constructor(where: string, wrong: string, fix: string) {
    super(where, wrong, fix, EXIT_USAGE);
  }
}

export const errorCode = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code;

/** An error's message, less the code and call that Node wraps around a system error. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^E[A-Z0-9]+: ([^,]+),/.exec(message)?.[1] ?? message;
}

/** Any error in the one grammar. */
export function asProblem(error: unknown, where = "ctl"): Problem {
  if (error instanceof Problem) return error;
  const { path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  return syscall
    ? new Problem(path ?? where, `cannot ${syscall}: ${reasonOf(error)}`, "Put that right, then try again")
    : new Problem(where, reasonOf(error), "This may be a fault in ctl: CTL_DEBUG=1 shows where it arose");
}

/** The result of `action`, or undefined if it fails with one of these system error codes. */
export function ignoring<T>(codes: readonly string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

export const ifExists = <T>(action: () => T) => ignoring(["ENOENT", "ENOTDIR"], action);
