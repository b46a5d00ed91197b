// The named values of a request, from its query, a form or JSON, read as the command line reads its options.
import type { HonoRequest } from "hono";
import { closest } from "../config/suggest.ts";
import { BadValue } from "../config/values.ts";
import { UsageProblem } from "../errors.ts";
import { Refusal } from "./refusal.ts";

type Readers = Record<string, (value: unknown) => unknown>;
type Fields<R extends Readers> = { [Name in keyof R]?: ReturnType<R[Name]> };

/** For a field that JSON may give as a string or a number. */
export const scalar =
  <T>(read: (text: string) => T) =>
  (value: unknown): T => {
    if (typeof value === "string" || typeof value === "number") return read(`${value}`.trim());
    throw new BadValue("is neither a string nor a number", "Send one plain value");
  };

/** An empty field counts as left out, as that is how a form sends one. An unknown one may be a typing error. */
export function readFields<R extends Readers>(given: object, readers: R): Fields<R> {
  const names = Object.keys(readers);
  const fields = Object.entries(given).flatMap(([name, value]) => {
    if (!names.includes(name)) {
      const guess = closest(name.slice(0, 80), names);
      const fix = guess ? `Write \`${guess}\`` : `Send only ${names.join(", ")}`;
      throw new Refusal(400, name.slice(0, 80), "there is no such field", fix);
    }
    if (value === "" || value === null) return [];
    try {
      return [[name, readers[name]!(value)]];
    } catch (error) {
      if (error instanceof UsageProblem) throw Refusal.from(error, 400, name);
      throw error instanceof BadValue ? new Refusal(400, name, `this ${error.message}`, error.fix) : error;
    }
  });
  return Object.fromEntries(fields) as Fields<R>;
}

const MAX_NESTING = 200;

function nestingOf(json: string): number {
  let [depth, deepest, inString] = [0, 0, false];
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === "\\") index++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === "[" || character === "{") deepest = Math.max(deepest, ++depth);
    else if (character === "]" || character === "}") depth--;
  }
  return deepest;
}

const unreadable = (what: string) => new Refusal(400, "body", `this is not ${what}`, "Check how it is made");

/** Keeps the digits of a number that JavaScript would round. */
const keepDigits = (_: string, value: unknown, context?: { source?: string }) =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER
    ? JSON.rawJSON(context!.source!)
    : value;

/** Whatever its `Content-Type` says, as `curl -d` calls JSON a form. No body at all is one with no fields. */
export async function jsonBodyOf(request: HonoRequest): Promise<Record<string, unknown>> {
  const text = (await request.text()).trim() || "{}";
  if (nestingOf(text) > MAX_NESTING)
    throw new Refusal(400, "body", `this is nested over ${MAX_NESTING} deep`, "Send something flatter");
  let body: unknown;
  try {
    body = JSON.parse(text, /\d{16}|\de\+?\d/i.test(text) ? keepDigits : undefined);
  } catch {
    throw unreadable("JSON");
  }
  if (!text.startsWith("{")) throw unreadable("a JSON object");
  return body as Record<string, unknown>;
}

/** A JSON object or a form. */
export async function bodyOf(request: HonoRequest): Promise<object> {
  const isForm = /^(?:multipart\/form-data|application\/x-www-form-urlencoded)/i.test(
    request.header("content-type") ?? "",
  );
  if (!isForm || /^\s*(?:\{|$)/.test(await request.text())) return jsonBodyOf(request);
  return request.parseBody({ all: true }).catch(() => Promise.reject(unreadable("a form")));
}
