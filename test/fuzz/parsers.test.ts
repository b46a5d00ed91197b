import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { formatCtllog, readCtllog } from "../../src/batch/ctllog.ts";
import { Graph } from "../../src/batch/graph.ts";
import { parseList } from "../../src/batch/tasks/list.ts";
import { parseNodes, withNodes } from "../../src/batch/tasks/nodes.ts";
import { isShell } from "../../src/config/dialect.ts";
import { formatDuration, parseDuration } from "../../src/config/duration.ts";
import { readEnvFile } from "../../src/config/env-file.ts";
import { loadConfig } from "../../src/config/load.ts";
import { parsePeriod } from "../../src/jobs/evry.ts";
import { readHeader } from "../../src/jobs/header.ts";
import { answerOrRefusal, fuzz, soupOf } from "../support/fuzz.ts";

const folder = mkdtempSync(join(tmpdir(), "ctl-fuzz-"));
after(() => rmSync(folder, { recursive: true }));
const saved = (name, content) => (writeFileSync(join(folder, name), content), join(folder, name));
const load = (text) =>
  loadConfig({ name: "app", cfg: saved("app.cfg", text), stateDir: folder }, { HOME: "/home", A: "a" });
const PUNCTUATION = [..."=#;'\"\\${}[]~,:-/. \t\n\n", "\r\n", " = ", "\ufeff"];

test("a cfg is read, or refused with its place", () => {
  const keys =
    "command kind interval cron tz ready health needs logfile lockfile cwd env_file log_max_size stop_signal database listen token hosts dirs tasks smtp parallel A B COMMAND LOGFILE JOBS_ENABLED __proto__ constructor".split(
      " ",
    );
  const value = soupOf(
    [
      ...PUNCTUATION,
      "$A",
      "${B:-",
      "$LOGFILE",
      "port ",
      "log ",
      "run ",
      "http://",
      "postgres://",
      "1",
      "5m",
      "* ",
      "* * * * *",
      "UTC",
      "x".repeat(300),
      ...keys,
    ],
    5,
  );
  const line = fc.oneof(
    { weight: 9, arbitrary: fc.tuple(fc.constantFrom(...keys), value).map((pair) => pair.join(" = ")) },
    value,
  );
  const start = fc.constantFrom(
    "command = x",
    "kind = jobs",
    "kind = queue",
    "kind = batch\ntasks = t",
    "kind = dashboard",
  );
  return fuzz(
    fc.property(start, fc.array(line, { maxLength: 3 }), (first, lines) => {
      const text = [first, ...lines].join("\n");
      if (!isShell(text)) answerOrRefusal("/", () => load(text));
    }),
  );
});

test("a command, a quoted value and a password each arrive whole, or are refused", () =>
  fuzz(
    fc.property(soupOf([...PUNCTUATION.filter((piece) => !/[\r\n]/.test(piece)), "a"], 10), (soup) => {
      const text = `x${soup.replace(/[\0\r\n]/g, "")}x`;
      const quoted = text.replaceAll("'", "");
      const config = load(`command = ${text}\nB = '${quoted}'`);
      assert.deepEqual([config.command, config.env.B], [text, quoted]);
      const read = answerOrRefusal(folder, () => readEnvFile(saved("env", `P=${text}`)));
      if (read && !/\s#+(\s|$)/.test(text)) assert.equal(read.P, text);
    }),
  ));

test("an env file is read, or refused with its line", () =>
  fuzz(
    fc.property(
      soupOf([...PUNCTUATION, "A=", "\nB=", "export ", "__proto__="]),
      (text) => void answerOrRefusal(folder, () => readEnvFile(saved("env", text))),
    ),
  ));

test("a duration is the sum of its terms, and reads back as it is shown", () => {
  const UNITS = { s: 1000, sec: 1000, minutes: 60_000, h: 3_600_000, day: 86_400_000, weeks: 604_800_000 };
  const term = fc.tuple(fc.nat(9999), fc.constantFrom("", " "), fc.constantFrom(...Object.keys(UNITS)));
  const soup = soupOf([..."0159._, \t-e", "ms", "s", "h", "mo", "9".repeat(20)], 8);
  return fuzz(
    fc.property(
      fc.array(term, { minLength: 1 }),
      fc.constantFrom("", " ", ", "),
      soup,
      (terms, gap, other) => {
        const text = terms.map((parts) => parts.join("")).join(gap);
        const sum = terms.reduce((total, [count, , unit]) => total + count * UNITS[unit], 0);
        assert.deepEqual(
          [
            parsePeriod(text),
            parseDuration(text.toUpperCase()),
            parseDuration(formatDuration(sum, Infinity)),
          ],
          [sum, sum, sum],
        );
        for (const ms of [parsePeriod(other), parseDuration(other)])
          assert.ok(ms === undefined || (Number.isSafeInteger(ms) && ms >= 0));
      },
    ),
  );
});

test("a job's header is read, or refused with its line", () => {
  const pieces = [
    ...PUNCTUATION,
    " cron=",
    " tz=",
    " timeout=",
    " attempts=",
    " constructor=",
    "* * * * *",
    "0 2 31 2 *",
    "@daily",
    "1",
    "1h",
    "UTC",
    "\n# ctl:",
  ];
  return fuzz(
    fc.property(
      soupOf(pieces, 8),
      (text) => void answerOrRefusal("a.job:", () => readHeader("a.job", `# ctl:${text}`)),
    ),
  );
});

const SURROUNDINGS = { cwd: "/", env: { A: "a|b" } };
const shown = (task) => JSON.stringify({ ...task, where: "" }, Object.keys(task).toSorted());

function survivesRestart(tasks) {
  const restored = readCtllog(saved("state", formatCtllog(tasks)));
  assert.deepEqual(restored.map(shown).toSorted(), tasks.map(shown).toSorted());
}

test("a task list is read or refused with its line, and what is read survives a restart", () => {
  const field = soupOf([..."|,'\" #%-1a.", "%7C", "$ENV{A}", "$ENV{", "/"], 4);
  const number = fc.oneof({ weight: 9, arbitrary: fc.constantFrom("1", "2", "0") }, field);
  const row = fc.tuple(
    number,
    fc.oneof(fc.constant("-1"), number),
    number,
    number,
    fc.array(
      field.map((text) => `a${text}`),
      { minLength: 2, maxLength: 5 },
    ),
  );
  return fuzz(
    fc.property(fc.constantFrom("#SHELL", "#PYTHON", ""), fc.array(row, { maxLength: 2 }), (mode, rows) => {
      const text = [mode, ...rows.map((fields) => fields.flat().join("|"))].join("\n").replaceAll("\0", "");
      const graph = answerOrRefusal("a.lst", () => new Graph(parseList("a.lst", text, SURROUNDINGS)));
      if (graph) survivesRestart(graph.tasks);
    }),
  );
});

test("a JSON process file is read or refused, and what is read survives a restart", () => {
  const key = fc.constantFrom(
    "id",
    "arguments",
    "dependencies",
    "named_deps",
    "logfile",
    "timeout",
    "retry_wait_time",
    "max_attempts",
    "status",
    "module",
  );
  const keys = fc.dictionary(key, fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.array(fc.string()), fc.nat(3)), {
    maxKeys: 2,
  });
  const tasks = fc.dictionary(
    fc.string({ minLength: 1 }),
    keys.map((more) => ({ module: "m", worker: "W", ...more })),
    { maxKeys: 3 },
  );
  return fuzz(
    fc.property(tasks, fc.nat(400), (all, cut) => {
      const text = JSON.stringify({ tasks: all }, null, 1).slice(0, cut % 4 ? undefined : cut);
      const graph = answerOrRefusal(
        "a.json",
        () => new Graph(withNodes([], parseNodes("a.json", text), SURROUNDINGS)),
      );
      if (graph) survivesRestart(graph.tasks);
    }),
  );
});
