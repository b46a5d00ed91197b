import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { awaitFile, untilLines, untilPrinted } from "../support/apps.ts";
import { isRunning } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";

async function qmeScratch(t, files) {
  const ctl = scratch(t, files);
  await ctl("--link", "bin");
  return [ctl, (args, options) => ctl.begin(ctl.path("bin/qme"), ["--idle", "100ms", ...args], options)];
}

const messages = (stderr) =>
  stderr.replace(/^\d{4}\/\d\d\/\d\d \d\d:\d\d:\d\d /gm, "").replace(/pid \d+/g, "pid N");

test("the first caller serves and shows all output, and later ones return", async (t) => {
  const [ctl, qme] = await qmeScratch(t, { "sub/tools/mine": '#!/bin/sh\necho "$PWD $1"; echo warned >&2' });
  const server = qme(["sh", "-c", `echo first; ${awaitFile("go")}; exit 3`]);
  await untilPrinted(server, /first/);
  const client = await qme(["mine", "-s"], {
    cwd: "sub",
    env: { PATH: `${ctl.path("sub/tools")}:${ctl.env.PATH}` },
  }).done;
  assert.deepEqual(
    [client.code, messages(client.stderr)],
    [0, "connected. assuming client role\nenqueued 'mine'\n"],
  );
  await qme(["--priority", "1", "echo", "urgent"]).done;
  ctl.write("go", "");
  const { code, stdout, stderr } = await server.done;
  assert.deepEqual([code, stdout], [3, `first\nurgent\n${ctl.path("sub")} -s\n`]);
  assert.match(
    messages(stderr),
    /^assuming server role\nenqueueing 'sh'\nstarted executing 'sh' with pid N\nexecution failed\. exit status 3\nidling\.\.\.\n/,
  );
  assert.match(messages(stderr), /\nwarned\nfinished: exit status 0\nidling\.\.\.\nshutting down\n$/);
  assert.equal(await ctl("queue", "log", "3"), "urgent\n");
});

test("Ctrl-C stops the running command and keeps the waiting ones, which the next qme says are ahead", async (t) => {
  const [ctl, qme] = await qmeScratch(t);
  const server = qme(["sh", "-c", "sleep 600 & echo $! >held; wait"]);
  const [pid] = await untilLines(ctl, "held");
  for (const word of ["a", "b"]) await qme(["echo", word]).done;
  server.child.kill("SIGINT");
  const { code, stderr } = await server.done;
  assert.match(messages(stderr), /interrupt signal received\nkilling 'sh'\n/);
  assert.deepEqual([code, isRunning(pid)], [130, false]);

  const next = await qme(["echo", "c"]).done;
  assert.deepEqual([next.code, next.stdout], [0, "a\nb\nc\n"]);
  assert.match(next.stderr, /2 waiting commands are ahead/);
});

test("fifty callers, some during the idle shutdown: each command runs once, and never two at a time", async (t) => {
  const [ctl, qme] = await qmeScratch(t);
  const call = async (n) => {
    await pause(n < 30 ? 0 : (n - 30) * 210);
    return qme(["--idle", "20ms", "sh", "-c", `mkdir busy && echo ${n} >>ran && sleep 0.01 && rmdir busy`])
      .done;
  };
  const results = await Promise.all(Array.from({ length: 50 }, (_, n) => call(n)));
  assert.deepEqual(
    results.filter(({ code }) => code !== 0),
    [],
  );
  assert.deepEqual(JSON.parse(await ctl("queue", "stats", "--json")), {
    pending: 0,
    processing: 0,
    completed: 50,
    failed: 0,
  });
  assert.equal(new Set(ctl.lines("ran")).size, 50);
});

test("--queue names a separate queue, and a wrong call exits 2", async (t) => {
  const [ctl, qme] = await qmeScratch(t, { "other.cfg": "kind = queue" });
  assert.equal((await qme(["--queue", "other", "no-such-program"]).done).code, 127);
  assert.deepEqual(JSON.parse(await ctl("queue", "list", "--json")), []);
  assert.match((await qme([]).done).stdout, /^usage: qme <command> <args>\n/);
  assert.equal((await qme(["--nope", "true"]).done).code, 2);
});
