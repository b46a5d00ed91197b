// What can be known of a job file without running it. Whatever is not recognised here is left to bash.
import {
  type Command,
  type CommandArgument,
  forEachChild,
  parse,
  type Statement,
  type SyntaxNode,
} from "unbash";
import { parsePeriod, readArguments, saysMs } from "./evry.ts";
import { isTag } from "./stamps.ts";

export interface Shape {
  /** The gates at its top level that are spelt out in full. */
  gates: { tag: string; ms: number }[];
  /** Proven: while all of `gates` are shut, bash would run nothing. It might yet find a syntax error. */
  onlyGates: boolean;
  /** It has a gate somewhere, so ending before any is no run. */
  gated: boolean;
  /** The tags of gates whose status 2 cannot be the file's, as other commands follow. */
  outlived: string[];
  syntaxError: boolean;
}

/** Deep nesting makes the parser slow. */
const LONGEST_PARSED = 32 * 1024;
const LITERAL = /^(?:[\w%+,./:=@-]|[^\0-\x7f]|'[^']*'|"[^"$`\\]*")+$/; // oxlint-disable-line no-control-regex
const PLAIN_ASSIGNMENT = /^([A-Za-z_]\w*)=(?:[\w%+,./:=@~"' -]|\$[A-Za-z_]|\$\{[A-Za-z_]\w*\})*$/;
/** The variables that mean something to bash, evry or the tools. */
const SPECIAL =
  /^(_|BASH|COMP|CTL_|EPOCH|EVRY_|FUNC|HIST|LC_|OPT|POSIX|XDG_|(DIRSTACK|GROUPS|HOME|IFS|LANG|LINENO|MAILCHECK|PIPESTATUS|PPID|PWD|S?RANDOM|SECONDS|SHELLOPTS|SHLVL|TMOUT|E?UID)$)/;
const HARMLESS_SET = /^(?: (?:-[eu]+|-[eu]*o (?:pipefail|errexit|nounset)))+$/;
/** A function of one of these names would change what the recognised lines do. */
const RELIED_ON = /^(evry|set|exit|export|builtin|local|return|_ctl_.*)$/;
const GATE = /\bevry[ \t]+(?!location\b|duration\b|help\b)\S/;
const COMMENT = /(?<!\$)#.*/g;

type Node = Statement["command"];

const literal = (word: CommandArgument) =>
  word.type === "Word" && LITERAL.test(word.text) ? word.value : undefined;

/** The arguments of a call to `name` that has no redirection or assignment. Undefined for each that is computed. */
function callOf(node: Node | undefined, name: string): (string | undefined)[] | undefined {
  const isCall = node?.type === "Command" && node.name?.text === name && node.prefix.length === 0;
  return isCall && node.redirects.length === 0 ? node.args.map(literal) : undefined;
}

const isQuietExit = (node: Node | undefined) => {
  const args = callOf(node, "exit");
  return args !== undefined && (args.length === 0 || (args.length === 1 && args[0] === "0"));
};

/** A statement that does nothing while its gate is shut, and what it then leaves behind. */
function gateIn(node: Node): { call: Node | undefined; shut: "status 2" | "status 0" | "exit" } | undefined {
  if (node.type === "If") {
    const [only, other] = node.clause.commands;
    if (other || only?.background || node.else || node.elif.length > 0) return undefined;
    return { call: only?.command, shut: "status 0" };
  }
  if (node.type !== "AndOr") return undefined;
  const [call, next] = node.commands;
  if (node.operators.every((operator) => operator === "&&")) return { call, shut: "status 2" };
  return node.operators.length === 1 && isQuietExit(next) ? { call, shut: "exit" } : undefined;
}

function onlyAssigns(node: Command, strict: boolean): boolean {
  if (node.name && (node.name.text !== "export" || node.prefix.length > 0 || node.suffix.length === 0))
    return false;
  return [...node.prefix, ...node.suffix].every((item) => {
    const text = item.type === "Assignment" ? item.text : "";
    const name = PLAIN_ASSIGNMENT.exec(text)?.[1];
    // Under `set -u`, a variable that is not set is an error.
    return name !== undefined && !SPECIAL.test(name) && !(strict && text.includes("$"));
  });
}

/** The tags of the gates, at any depth, whose status 2 goes no further than the list that they are in. */
function outlivedIn(node: SyntaxNode, source: string, tags: string[] = []): string[] {
  const list = node.type === "Script" || node.type === "CompoundList" ? node.commands : [];
  for (const [index, { command }] of list.entries()) {
    const gate = gateIn(command);
    const args = callOf(gate?.call, "evry");
    const next = list[index + 1];
    const passedOn = !next || /\$\{?\?|^(exit|return)\b/.test(source.slice(next.pos, next.end));
    if (args && (gate!.shut === "status 0" || (gate!.shut === "status 2" && !passedOn)))
      tags.push(gateArguments(args).tag ?? "");
  }
  forEachChild(node, (child) => outlivedIn(child, source, tags));
  return tags;
}

const gateArguments = (args: (string | undefined)[]) => readArguments(args.map((arg) => arg ?? "?"));

function parsed(source: string) {
  if (source.length > LONGEST_PARSED) return undefined;
  try {
    const script = parse(source);
    return {
      commands: script.commands,
      syntaxError: Boolean(script.errors?.length),
      outlived: outlivedIn(script, source),
    };
  } catch {
    return undefined; // It is nested too deeply for the parser.
  }
}

export function shapeOf(source: string): Shape {
  const script = parsed(source);
  const { commands = [], syntaxError = false, outlived = [] } = script ?? {};
  const shape: Shape = { gates: [], onlyGates: false, gated: false, outlived, syntaxError };
  // bash and the parser may differ over bytes that are not plain text, and over where a here-document ends.
  let idle = script !== undefined && !syntaxError && !/[\0\r\ufeff\ufffd]|<</.test(source); // oxlint-disable-line no-control-regex
  let strict = false;
  let ended = false;

  for (const { command: node, background } of commands) {
    const gate = background ? undefined : gateIn(node);
    const args = callOf(gate?.call, "evry");
    let harmless = false;
    if (gate && args) {
      const { verb, tag = "", period } = gateArguments(args);
      const ms = verb === "check" && isTag(tag) && !saysMs(period) ? parsePeriod(period) : undefined;
      if (ms !== undefined && !ended) shape.gates.push({ tag, ms });
      harmless = ms !== undefined;
    } else if (node.type === "Function") {
      harmless = /^[A-Za-z_][\w-]*$/.test(node.name.text) && !RELIED_ON.test(node.name.text);
    } else if (node.type === "Command") {
      const options = callOf(node, "set")?.reduce((line, arg) => `${line} ${arg}`, "") ?? "";
      strict ||= options.includes("u");
      harmless = HARMLESS_SET.test(options) || isQuietExit(node) || onlyAssigns(node, strict);
    }
    if (!ended && (background || !harmless)) idle = false;
    ended ||= idle && gate?.shut === "exit";
  }
  shape.gated = shape.gates.length > 0 || GATE.test(source.replace(COMMENT, ""));
  shape.onlyGates = idle && shape.gates.length > 0;
  return shape;
}
