import { UsageProblem } from "../errors.ts";

const SHORT = { s: "start", b: "bounce", k: "kill", t: "tail", f: "follow", h: "help" } as const;
const LONG_ONLY = ["status", "check", "init", "run", "boot", "no-boot", "version"] as const;
const WITH_VALUE = ["link", "completion"] as const;
const SWITCHES = ["all", "json", "now"] as const;

export type Action =
  | (typeof SHORT)[keyof typeof SHORT]
  | (typeof LONG_ONLY)[number]
  | (typeof WITH_VALUE)[number];

export const LONG_FLAGS = [...Object.values(SHORT), ...LONG_ONLY, ...WITH_VALUE, ...SWITCHES, "lines"].map(
  (name) => `--${name}`,
);

export interface Call {
  /** As typed. */
  app: string | undefined;
  /** The folder of the script, if it is named after the app. */
  beside: string | undefined;
  /** In the order given. */
  actions: Action[];
  all: boolean;
  json: boolean;
  now: boolean;
  lines: number;
  /** The argument of `--link` or `--completion`. */
  value: string | undefined;
  /** All after `--`. */
  command: string[];
  /** A verb of the app's kind, with its own arguments. */
  verb: string[];
}

export const wrongCall = (wrong: string, fix = "See `ctl -h`") => new UsageProblem("ctl", wrong, fix);

const isIn = <T extends string>(names: readonly T[], name: string): name is T => names.includes(name as T);

/** Flags run in order and a verb takes all that follows it, which util.parseArgs cannot express. */
export function parseCall(args: readonly string[], script?: { app: string; beside: string }): Call {
  const call: Call = {
    app: undefined,
    beside: undefined,
    ...script,
    actions: [],
    all: false,
    json: false,
    now: false,
    lines: 10,
    value: undefined,
    command: [],
    verb: [],
  };
  const rest = [...args];
  const valueFor = (flag: string, attached: string | undefined) => {
    const value = attached || rest.shift();
    if (value === undefined) throw wrongCall(`${flag} needs a value`);
    return value;
  };
  const setLines = (value: string) => {
    if (!/^\d{1,15}$/.test(value))
      throw wrongCall(`\`${value}\` is not a number of lines`, "Write one such as `-n 50`");
    call.lines = Number(value);
  };

  for (let arg; (arg = rest.shift()) !== undefined;) {
    const [, name, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (arg === "--") call.command = rest.splice(0);
    else if (name === "lines") setLines(valueFor(arg, attached));
    else if (name && isIn(WITH_VALUE, name)) {
      call.actions.push(name);
      call.value = valueFor(arg, attached);
    } else if (name && attached === undefined && isIn(SWITCHES, name)) call[name] = true;
    else if (name && attached === undefined && isIn([...Object.values(SHORT), ...LONG_ONLY], name))
      call.actions.push(name);
    else if (arg.startsWith("-")) {
      const [, letters, lines] = /^-(?=.)([sbktfh]*)(?:n(.*))?$/s.exec(arg) ?? [];
      if (letters === undefined) throw wrongCall(`\`${arg}\` is not a flag of ctl`);
      for (const letter of letters) call.actions.push(SHORT[letter as keyof typeof SHORT]);
      if (lines !== undefined) setLines(valueFor("-n", lines));
    } else if (call.app === undefined) call.app = arg;
    else if (call.actions.length === 0)
      call.verb = [arg, ...rest.splice(0), ...(call.json ? ["--json"] : [])];
    else throw wrongCall(`\`${arg}\` is one word too many`, "Name one app at a time, or use --all");
  }
  if (call.command.length > 0 && !call.actions.includes("init"))
    throw wrongCall("only --init takes a command after `--`");
  if (call.all && call.app !== undefined) throw wrongCall("--all goes in place of an app's name");
  return call;
}
