import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { awaitFile } from "../support/apps.ts";
import { batchScratch, PROJECT, shellList } from "../support/batch.ts";
import { requiresProgram } from "../support/requires.ts";
import { CTL } from "../support/scratch.ts";

const note = (word) => `echo ${word} >>ran`;

test("a failed task's descendants are skipped, other branches finish, and the summary says why", async (t) => {
  const list = shellList(
    [-1, "echo out of paper; exit 3", 2],
    [1, note(2)],
    ["2,4", note(3)],
    [-1, note(4)],
    [-1, "kill -9 $$"],
  );
  const ctl = batchScratch(t, list, {}, 'on_failure = echo "$CTL_JOB $CTL_EXIT" >>alerts');
  const { code, stdout } = await ctl.run("--nozip");
  assert.equal(code, 1);
  assert.deepEqual(await ctl.states(), ["failed", "defaulted", "defaulted", "completed", "failed"]);
  assert.deepEqual([ctl.lines("ran"), ctl.lines("alerts").toSorted()], [["4"], ["t1 3", "t5 137"]]);
  assert.match(
    stdout,
    /^Final Status: FAILURE$.*^task 1 \(t1\) exited with status 3$.*\| INFO - [-\d :.]{26} - out of paper$.*SIGKILL/ms,
  );
  assert.match(ctl.read("logs/today/1.log"), /LOG START.*LOG END.*RESTART ATTEMPT 2.*LOG START.*LOG END/s);
  assert.equal((await ctl.pyrunner(...PROJECT)).code, 2);
});

test("256 failures do not wrap round to success", async (t) => {
  const ctl = batchScratch(t, shellList(...Array.from({ length: 256 }, () => [-1, "false"])));
  assert.equal((await ctl.pyrunner(...PROJECT, "--silent")).code, 254);
});

const FIRST = `#SHELL\n1|-1|1|0|a|${note(1)}\n`;
const MISTAKES = [
  [
    `${FIRST}2|3|1|0|b|true\n3|2|1|0|c|true`,
    [],
    /b\.lst:3: task 2 \(b\) is in a cycle: 2 needs 3 needs 2/,
    2,
  ],
  [`${FIRST}2|9|1|0|b|true`, [], /b\.lst:3: task 2 \(b\) has the parent 9, which does not exist/, 2],
  [`${FIRST}1|-1|1|0|b|true`, [], /b\.lst:3: task 1 is already defined at .*b\.lst:2/, 5],
  [`${FIRST}2|-1|1|0|b|ls $ENV{NOWHERE}`, [], /b\.lst:3: `\$ENV\{NOWHERE\}` is not set/, 3],
  [`${FIRST}2|-1|1|0|b|ls | wc -l`, [], /b\.lst:3: the last field reads as a command/, 2],
  [FIRST, ["-x", "1,7"], /-x names task 7, which does not exist/, 2],
  [FIRST, ["-l", "gone.lst"], /gone\.lst: this process file does not exist/, 6],
  [FIRST, ["-c", "gone"], /gone: this profile does not exist/, 6],
  [FIRST, ["--as-service"], /`cron`/, 2],
  [FIRST, ["--ex", "1"], /could be more than one option/, 1],
];

test("a wrong list or call is refused before anything runs", async (t) => {
  const ctl = batchScratch(t, "");
  for (const [list, args, message, classic] of MISTAKES) {
    ctl.write("config/b.lst", list);
    const { code, stderr } = await ctl.run(...args);
    assert.match(stderr, message);
    assert.deepEqual(
      [code, (await ctl.pyrunner(...PROJECT, ...args)).code, ctl.exists("ran")],
      [2, classic, false],
      stderr,
    );
  }
});

test("each layout of a list, and JSON, gives the same run", async (t) => {
  const ctl = batchScratch(t, "");
  const [a, b] = [note('"$APP_NAME,$GIVEN"'), `sh -c 'echo b | cat >>ran'`];
  const forms = {
    "plain.lst": `#SHELL\n2|1|1|0|b|${b}\n1|-1|1|0|a|${a}|\n`,
    "saved.lst": `\ufeff#shell\r\n\r\n 1 | -1 | 1 | 0 | a | ${a} \r\n2|1| | |b|${b}`,
    "no-wait.lst": `#SHELL\n#ID|PARENT_IDS|MAX_ATTEMPTS|PROCESS_NAME|SHELL_COMMAND|LOGFILE\n1|-1|1|a|${a}\n2|1|1|b|${b}`,
    "five.lst": `1|-1|1|0|a|pyrunner|ShellWorker|${a}\n2|1|1|0|b|pyrunner|ShellWorker|echo $0 >>ran,b`,
    "tasks.json": JSON.stringify({
      tasks: {
        b: { module: "pyrunner", worker: "ShellWorker", arguments: [b], dependencies: ["a"] },
        a: { module: "pyrunner", worker: "ShellWorker", arguments: [a] },
      },
    }),
  };
  for (const [name, content] of Object.entries(forms)) {
    ctl.write(name, content);
    ctl.write("ran", "");
    const { code, stderr } = await ctl.run("-l", name, "--env", "GIVEN=x=y");
    assert.deepEqual([code, ctl.lines("ran")], [0, ["night,x=y", "b"]], name + stderr);
  }
});

test("a profile saved with CRLF still finds its folder, and one that fails stops the run", async (t) => {
  const ctl = batchScratch(t, shellList([-1, note("$APP_ROOT_DIR")]));
  const profile = ctl.read("config/app_profile");
  ctl.write("config/app_profile", profile.replaceAll("\n", "\r\n"));
  await ctl("b", "run");
  ctl.write("config/app_profile", `${profile}false\n`);
  assert.match((await ctl.run()).stderr, /app_profile: it failed while being sourced/);
  assert.deepEqual(ctl.lines("ran"), [ctl.dir]);
});

test("--dryrun prints the order and runs nothing, and a task that waits to retry holds no slot", async (t) => {
  const ctl = batchScratch(
    t,
    "#SHELL\n3|1|1|0|last|true\n1|-1|2|1|retried|test -e other\n2|-1|1|0|other|touch other",
  );
  assert.match(
    await ctl("b", "run", "--dryrun", "-N2"),
    /^ID .*\n1 +retried +test -e other\n3 +last +true\n$/,
  );
  assert.ok(!ctl.exists("other"));
  await ctl("b", "run", "-n1", "-t", "5");
});

test("--time-between-tasks spaces the launches", async (t) => {
  const ctl = batchScratch(t, shellList([-1, "true"], [-1, "true"], [-1, "true"]));
  await ctl("b", "run", "--time-between-tasks", "0.2", "--nozip");
  const [first, last] = [1, 3].map((id) =>
    Date.parse(/START - (.{23})/.exec(ctl.read(`logs/today/${id}.log`))[1]),
  );
  assert.ok(last - first >= 390);
});

test("a server that a task starts is left running", async (t) => {
  const ctl = batchScratch(t, shellList([-1, `(${awaitFile("go")}; echo late; touch alive) &`]));
  await ctl("b", "run", "--nozip");
  ctl.write("go", "");
  await ctl.exec("sh", [
    "-c",
    `${awaitFile("alive")}; until grep -q late logs/today/1.log; do sleep 0.02; done`,
  ]);
  assert.match(ctl.read("logs/today/1.log"), /^late$/m);
});

test("on a terminal, progress is one live line", requiresProgram("script"), async (t) => {
  const ctl = batchScratch(t, shellList([-1, "true"], [1, "sleep 0.5"]));
  const { stdout } = await ctl.exec("script", ["-qec", `${CTL} b run`, "/dev/null"], {
    env: { TERM: "xterm" },
  });
  assert.match(stdout, /\r.\[K1\/2 done, 1 running, 0 failed, 00:00:0\d +t2\r.*Final Status: SUCCESS/s);
  assert.doesNotMatch(stdout, /\(t1\) completed/);
});

test("over random graphs, failures and selections, order and -n are kept to", async (t) => {
  const ctl = batchScratch(t, "");
  const shape = fc.record({
    links: fc.uniqueArray(fc.nat(), { maxLength: 3 }),
    fails: fc.nat(6),
    pick: fc.nat(3),
  });
  const runs = fc.property(
    fc.array(shape, { minLength: 4, maxLength: 14 }),
    fc.integer({ min: 1, max: 4 }),
    fc.constantFrom("", "-x", "-N", "-D", "-A"),
    async (shapes, limit, flag) => {
      const ids = shapes.map((_, index) => index + 1);
      const parents = (id) =>
        id === 1 ? [] : [...new Set(shapes[id - 1].links.map((link) => (link % (id - 1)) + 1))];
      const ancestors = (id) => [...new Set(parents(id).flatMap((parent) => [parent, ...ancestors(parent)]))];
      const fails = (id) => shapes[id - 1].fails === 3;
      const picked = ids.filter((id) => shapes[id - 1].pick % 2 === 1 || id === 3);
      const isSelected = {
        "": () => true,
        "-x": (id) => picked.includes(id),
        "-N": (id) => !picked.includes(id),
        "-D": (id) => id === 3 || ancestors(id).includes(3),
        "-A": (id) => id === 3 || ancestors(3).includes(id),
      }[flag];
      const [header, ...lines] = shellList(
        ...ids.map((id) => [
          parents(id).join() || -1,
          `${note(`+${id}`)}; sleep 0.00${id % 7}; ${note(`-${id}`)}; ${!fails(id)}`,
        ]),
      ).split("\n");
      ctl.write("config/b.lst", [header, ...lines.toReversed()].join("\n"));
      ctl.write("ran", "");
      const { code } = await ctl.run(
        "-n",
        `${limit}`,
        ...(flag ? [flag, /[DA]/.test(flag) ? "3" : picked.join()] : []),
      );

      const wanted = ids.filter(
        (id) => isSelected(id) && !ancestors(id).some((above) => isSelected(above) && fails(above)),
      );
      const events = ctl.lines("ran").map(Number);
      assert.deepEqual(
        events.filter((id) => id > 0).toSorted((a, b) => a - b),
        wanted,
      );
      assert.equal(code, wanted.some(fails) ? 1 : 0);
      for (const [index, id] of events.entries()) {
        const before = events.slice(0, index);
        if (id > 0) assert.ok(ancestors(id).every((above) => !isSelected(above) || before.includes(-above)));
        assert.ok([...before, id].reduce((running, event) => running + Math.sign(event), 0) <= limit);
      }
    },
  );
  await fc.assert(runs, { seed: 6, numRuns: 40 });
});
