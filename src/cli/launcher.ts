// This side of the understanding with bin/ctl. For -s and -b it runs Node in the background, so that this
// process can stay on as the loop, and reads "EXIT_STATUS [FLAGS_DONE]" from descriptor 3.
import { ignoring } from "../errors.ts";
import { writeFully } from "../os/files.ts";

const VERDICT_FD = 3;
let resumeAt = "";

export const launcher = {
  /** This process may become a loop. */
  detachable: false,
  /** How many flags an earlier process has carried out. */
  done: 0,
  /** Set once this process is a loop. It is called when the launcher has had its answer. */
  stayOn: undefined as ((lastFd: number) => void) | undefined,

  get isLoop(): boolean {
    return launcher.stayOn !== undefined;
  },

  begin(mode: string): void {
    launcher.detachable = mode === "detachable";
    launcher.done = launcher.detachable ? 0 : Number(mode);
  },

  finish(exit: number): void {
    if (launcher.detachable) ignoring(["EPIPE"], () => writeFully(VERDICT_FD, `${exit} ${resumeAt}\n`));
    if (launcher.stayOn) launcher.stayOn(VERDICT_FD);
    else process.exit(exit);
  },
};

/** Has the launcher carry on in the foreground, from this flag. */
export function handBack(flagsDone: number): number {
  resumeAt = `${flagsDone}`;
  return 0;
}

/** The launcher hides NODE_OPTIONS, which is meant for the user's programs and not for ctl. */
export function restoreEnvironment(): void {
  const { CTL_NODE_OPTIONS: hidden } = process.env;
  if (hidden === undefined) return;
  process.env.NODE_OPTIONS = hidden;
  delete process.env.CTL_NODE_OPTIONS;
}
