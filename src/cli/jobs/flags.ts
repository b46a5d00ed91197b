import { MAX_PARALLEL } from "../../config/kinds/jobs.ts";
import { Problem } from "../../errors.ts";

const MODES = { o: "once", d: "debug", p: "report", t: "test", j: "jobs", J: "dirs" } as const;

export const FLAGS_HELP = `  -o         one pass
  -d         one pass, with EVRY_DEBUG set
  -p         one pass, then print how long each gate stays shut
  -t FILE    run this file, with your stdin
  -j, -J     print the jobs, or the folders
  -F N       run up to N jobs at once
  -n         do not search subfolders
  -q         print no warnings or log lines but the jobs' own, and failures`;

export interface Flags {
  mode: (typeof MODES)[keyof typeof MODES] | "help" | undefined;
  /** The argument of `-t`. */
  file: string;
  parallel: number | undefined;
  recursive: boolean;
  quiet: boolean;
  dirs: string[];
}

export class BadFlag extends Problem {
  /** What bgproc has always printed on stdout for it. */
  readonly classic: string;

  constructor(where: string, wrong: string, classic = "Run 'bgproc -h' for help") {
    super(where, wrong, `See \`${where} -h\``, 2);
    this.classic = classic;
  }
}

/** As getopts reads them: flags cluster, and end at the first other word. */
export function readFlags(where: string, args: readonly string[]): Flags {
  const flags: Flags = {
    mode: undefined,
    file: "",
    parallel: undefined,
    recursive: true,
    quiet: false,
    dirs: [...args],
  };
  for (let word; /^-./.test(flags.dirs[0] ?? "") && (word = flags.dirs.shift()!) !== "--";) {
    const letters = word === "--help" ? ["h"] : word.slice(1).split("");
    const valueOf = (letter: string) => {
      const value = letters.splice(0).join("") || flags.dirs.shift();
      if (value === undefined) throw new BadFlag(where, `-${letter} needs a value`);
      return value;
    };
    for (let letter; (letter = letters.shift());) {
      if (letter === "h") return { ...flags, mode: "help" };
      if (letter === "n") flags.recursive = false;
      else if (letter === "q") flags.quiet = true;
      else if (letter === "F") {
        const count = valueOf(letter);
        const classic = `Invalid argument for to -F (not a number): ${count}`;
        if (!/^\d+$/.test(count)) throw new BadFlag(where, `\`-F ${count}\` is not a number`, classic);
        flags.parallel = Math.min(Math.max(Number(count), 1), MAX_PARALLEL);
      } else if (Object.hasOwn(MODES, letter)) flags.mode = MODES[letter as keyof typeof MODES];
      else throw new BadFlag(where, `\`${word}\` is not one of its flags`);
      if (letter === "t") flags.file = valueOf(letter);
    }
  }
  return flags;
}
