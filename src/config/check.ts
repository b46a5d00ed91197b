import { reasonOf } from "../errors.ts";
import { BadValue, integer } from "./values.ts";

/** The value of `ready` or `health`. */
export type Check =
  | { type: "port"; host: string; port: number }
  | { type: "url"; url: string }
  | { type: "log"; pattern: string }
  | { type: "run"; command: string };

export function readCheck(value: string): Check {
  const [, word = "", rest = ""] = /^(\S+)\s*(.*)$/s.exec(value) ?? [];
  if (/^https?:\/\//i.test(word) && !rest && URL.canParse(word)) return { type: "url", url: word };
  switch (rest && word.toLowerCase()) {
    case "port": {
      const colon = rest.lastIndexOf(":");
      const host = rest.slice(0, Math.max(colon, 0)).replace(/^\[|\]$/g, "") || "localhost";
      return { type: "port", host, port: integer(1, 65535)(rest.slice(colon + 1)) };
    }
    case "log": {
      const pattern = /^(["'])(.*)\1$/s.exec(rest)?.[2] ?? rest;
      try {
        return { type: "log", pattern: new RegExp(pattern).source };
      } catch (error) {
        throw new BadValue(
          `is not a pattern (${reasonOf(error)})`,
          "Put a backslash before `(`, `[` and the like",
        );
      }
    }
    case "run":
      return { type: "run", command: rest };
    default:
      throw new BadValue(
        "is not a check",
        "Write `port 8080`, an `http://` URL, `log REGEX` or `run COMMAND`",
      );
  }
}

export function showCheck(check: Check): string {
  switch (check.type) {
    case "port":
      return `port ${check.host === "localhost" ? "" : `${check.host}:`}${check.port}`;
    case "url":
      return check.url;
    case "log":
      return `log ${check.pattern}`;
    case "run":
      return `run ${check.command}`;
  }
}
