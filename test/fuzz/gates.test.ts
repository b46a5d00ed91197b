import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import * as fc from "fast-check";
import { parsePeriod, readArguments } from "../../src/jobs/evry.ts";
import { shapeOf } from "../../src/jobs/shape.ts";
import { fuzz } from "../support/fuzz.ts";
import { scratch } from "../support/scratch.ts";

const GATES = [
  "evry 1 day -a && work",
  "evry 2h -b && {\n work\n}",
  "if evry '3 d' -c; then work; fi",
  "evry 1w -d || exit",
  'evry -e "5" min || exit 0',
  "evry 1d -f && work <<END\ntext\nEND",
  "evry 1d -g && case a in a) work;; esac",
];
const IDLE = [
  "",
  "# note",
  "set -eu",
  "set -o pipefail",
  "A=1",
  'export B="$A/x"',
  "f() { work; }",
  "function g { (work); }",
  "exit 0",
];
const SPOILERS = [
  ..."!&;|()<>`'\"\\#{}*~=$ \n\t",
  "work",
  " || work",
  "$(work)",
  "${A:=x}",
  "$((1))",
  " >made",
  "\\\n",
  "[[ ",
  "evry",
  "time ",
  "A=",
  "else ",
  "fi",
  "-",
  "\u00a0",
];

const WORLD = {
  PATH: "/usr/bin:/bin",
  "BASH_FUNC_evry%%": `() { printf '%s\\37' "$@" >&3; echo >&3; return 2; }`,
  "BASH_FUNC_work%%": "() { echo worked; }",
};

test("a file that is passed over would have run nothing in real bash", async (t) => {
  const ctl = scratch(t);
  const lines = fc.array(fc.constantFrom(...GATES, ...IDLE), { minLength: 1, maxLength: 4 });
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), fc.nat(2), fc.constantFrom(...SPOILERS)), {
    maxLength: 2,
  });
  let passedOver = 0;
  const holds = fc.property(lines, edits, (parts, changes) => {
    const source = changes.reduce(
      (text, [at, cut, piece]) =>
        text.slice(0, at % (text.length + 1)) + piece + text.slice((at % (text.length + 1)) + cut),
      `${parts.join("\n")}\n`,
    );
    const { onlyGates, gates } = shapeOf(source);
    if (!onlyGates) return;
    passedOver++;
    ctl.write("a.job", source);
    const { output, status } = spawnSync("/bin/bash", ["a.job"], {
      cwd: ctl.dir,
      env: WORLD,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
      encoding: "utf8",
    });
    assert.deepEqual(
      [output[1], [0, 2].includes(status), readdirSync(ctl.dir)],
      ["", true, ["a.job"]],
      source,
    );
    assert.match(
      output[2],
      /^$|^a\.job: line \d+: (syntax error|unexpected EOF|warning: here-document)/,
      source,
    );
    for (const call of output[3].split("\x1f\n").slice(0, -1)) {
      const { tag, period } = readArguments(call.split("\x1f"));
      assert.ok(
        gates.some((gate) => gate.tag === tag && gate.ms === parsePeriod(period)),
        source,
      );
    }
  });
  await fuzz(holds, 2);
  assert.ok(passedOver > 100);
});
