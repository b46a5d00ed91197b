// pyrunner's command line.
import { Refusal } from "./refusal.ts";
import type { SettingName } from "./settings.ts";

/** Each option's spellings, less their hyphens. A final `=` means that it takes a value. */
const SPELLINGS = {
  profile: "c=",
  tasks: "l=",
  serde: "serde=",
  restart: "r restart",
  only: "x exec-only=",
  onlyNamed: "exec-proc-name=",
  norun: "N norun=",
  from: "D from descendents descendants=",
  to: "A to ancestors=",
  env: "env=",
  cvar: "cvar=",
  interactive: "i interactive",
  abort: "abort",
  revive: "revive",
  allowDuplicates: "allow-duplicate-jobs",
  preserveContext: "preserve-context",
  setup: "setup",
  help: "h help",
  version: "v version",
  max_procs: "n max-procs=",
  time_between_tasks: "time-between-tasks=",
  tickrate: "t tickrate=",
  email: "e email=",
  email_on_success: "email-on-success notify-on-success es=",
  email_on_fail: "email-on-fail notify-on-fail ef=",
  debug: "d debug",
  silent: "silent",
  dump_logs: "dump-logs",
  nozip: "nozip",
  dryrun: "dryrun",
  as_service: "as-service",
  service_exec_interval: "service-exec-interval=",
};

type Name = keyof typeof SPELLINGS;

/** As typed. A switch that was given is `true`. */
export type Options = Partial<Record<Exclude<Name, "env" | "cvar"> | SettingName, string>> & {
  env?: Record<string, string>;
  cvar?: Record<string, string>;
  /** The first word that is no option, where reading stopped. */
  rest?: string;
};

export const OPTIONS_HELP = `  -r, --restart              resume the last run: what completed stays done
  -x, --exec-only IDS        run only these, as in 2,3
      --exec-proc-name NAME  run only the task of this name
  -N, --norun IDS            skip these; their descendants still run
  -D, --from ID              run a task and its descendants
  -A, --to ID                run a task and its ancestors
  -n, --max-procs N          run at most N tasks at once
      --time-between-tasks S leave S seconds between launches
      --env K=V              set a variable before the profile is sourced
      --cvar K=V             set a value in the context
  -i, --interactive          ask for a context value that a worker finds missing
  -e, --email ADDRESS        mail the result; see --email-on-success and --email-on-fail true|false
  -d, --debug                list the pending, running and failed tasks as they change
      --silent               print no progress and no summary
      --dump-logs            print the whole logs of failed tasks at the end
      --nozip                leave the logs where they are
      --dryrun               print the tasks in order, and run nothing
      --abort, --revive      have the running job stop, or try its failed tasks again
      --preserve-context     keep the .ctx file after a success
      --allow-duplicate-jobs run beside another run of this job
  -c PROFILE, -l FILE        the profile and the process file; --serde json if that is JSON`;

const NAMES = new Map(
  Object.entries(SPELLINGS).flatMap(([name, spellings]) =>
    spellings
      .replace("=", "")
      .split(" ")
      .map((spelling) => [spelling, name as Name] as const),
  ),
);

/** GNU style: short options cluster, and a long one may be cut to any start that is its alone. */
export function readOptions(where: string, args: readonly string[]): Options {
  const options: Options = {};
  const words = [...args];
  const refuse = (wrong: string) => new Refusal(where, wrong, `See \`${where} -h\``, "option");

  function longName(typed: string): Name {
    const fits = new Set(
      [...NAMES].filter(([each]) => each.length > 1 && each.startsWith(typed)).map(([, name]) => name),
    );
    const name = (typed.length > 1 && NAMES.get(typed)) || (fits.size === 1 && [...fits][0]);
    if (name) return name;
    throw refuse(`\`--${typed}\` ${fits.size > 1 ? "could be more than one option" : "is not an option"}`);
  }

  function set(name: Name, shown: string, attached: string | undefined): void {
    const takesValue = SPELLINGS[name].endsWith("=");
    if (!takesValue && attached !== undefined) throw refuse(`${shown} takes no value`);
    const value = takesValue ? (attached ?? words.shift()) : "true";
    if (value === undefined) throw refuse(`${shown} needs a value`);
    if (name !== "env" && name !== "cvar") return void (options[name] = value);
    const [key, text] = value.split(/=(.*)/s);
    if (!key || text === undefined)
      throw new Refusal(where, `the value of ${shown} has no name`, "Write NAME=value");
    options[name] = { ...options[name], [key]: text };
  }

  for (let word; /^-./.test(words[0] ?? "") && (word = words.shift()!) !== "--";) {
    const [, long, attached] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (long !== undefined) set(longName(long), `--${long}`, attached);
    for (let index = 1; long === undefined && index < word.length; index++) {
      const name = NAMES.get(word[index]!);
      if (!name) throw refuse(`\`-${word[index]}\` is not an option`);
      const takesValue = SPELLINGS[name].endsWith("=");
      set(name, `-${word[index]}`, (takesValue && word.slice(index + 1)) || undefined);
      if (takesValue) break;
    }
    // The words after it are setup's own.
    if (options.setup) break;
  }
  return words.length > 0 ? { ...options, rest: words[0]! } : options;
}
