import assert from "node:assert/strict";
import { lutimesSync, readdirSync, symlinkSync } from "node:fs";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { SMTPServer } from "smtp-server";
import { batchScratch, PROFILE, shellList } from "../support/batch.ts";
import { freePort } from "../support/processes.ts";
import { requiresProgram } from "../support/requires.ts";

test("the logs go into a zip, whole and under names of their own", requiresProgram("unzip"), async (t) => {
  const ctl = batchScratch(
    t,
    "#SHELL\n1|-1|1|0|a|seq 99999|logs/a/same.log\n2|1|1|0|b|printf '\\377'; false|logs/b/same.log\n3|2|1|0|c|true|logs/c.log\n4|-1|1|0|d|true|/dev/null",
  );
  const { stdout, stderr } = await ctl.run("--dump-logs");
  assert.match(stdout, /==> .*b\/same\.log <==\n.*LOG START/);
  assert.equal(stderr, "Resume it with `ctl b run -r`.\n");
  const [zip] = ctl.zips();
  assert.match(zip, /^logs\/today\/night_\d{8}_\d{6}_FAILURE\.zip$/);
  assert.equal((await ctl.exec("unzip", ["-q", zip, "-d", "out"])).code, 0);
  assert.deepEqual(readdirSync(ctl.path("out")), ["night.ctllog", "same.log", "same~2.log"]);
  assert.equal(ctl.read("out/same.log").match(/^INFO - .{26} - \d+$/gm).length, 99_999);
  assert.ok(!ctl.exists("logs/a/same.log") && ctl.exists("temp/night.ctllog") && ctl.exists("/dev/null"));
});

test("purging touches neither the current run nor anything outside the log folder", async (t) => {
  const files = {
    "logs/old/a.log": "",
    "logs/.hidden": "",
    "logs/today/earlier.zip": "",
    "outside/precious": "",
  };
  const ctl = batchScratch(t, shellList([-1, "touch -d 2001-01-01 logs/today"]), files);
  symlinkSync(ctl.path("outside"), ctl.path("logs/link"));
  for (const name of ["logs/old", "logs/.hidden", "logs/link", "outside"]) lutimesSync(ctl.path(name), 1, 1);
  await ctl("b", "run", "--env", "APP_LOG_RETENTION=-1");
  assert.ok(ctl.exists("logs/old"));
  await ctl("b", "run", "--nozip", "--env", "APP_LOG_RETENTION=0");
  assert.deepEqual(readdirSync(ctl.path("logs")), [".hidden", "today"]);

  ctl.write("config/app_profile", `${PROFILE}export APP_ROOT_LOG_DIR="$APP_ROOT_DIR/$UNSET"`);
  assert.match((await ctl.run()).stderr, /this holds .*app_profile, so it is not purged/);
  assert.ok(ctl.exists("outside/precious") && ctl.exists("logs/today/earlier.zip"));
});

async function mailServer(t) {
  const mails = [];
  const onData = async (stream, { envelope }, done) => {
    mails.push({
      to: envelope.rcptTo.map(({ address }) => address),
      from: envelope.mailFrom.address,
      raw: await text(stream),
    });
    done();
  };
  const server = new SMTPServer({ authOptional: true, disableReverseLookup: true, logger: false, onData });
  const port = await freePort();
  await new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  t.after(() => new Promise((resolve) => server.close(resolve)));
  return { mails, cfg: `smtp = smtp://127.0.0.1:${port}` };
}

test("the result is mailed, with the failed tasks' logs, as the switches say", async (t) => {
  const { mails, cfg } = await mailServer(t);
  const ctl = batchScratch(
    t,
    shellList([-1, "true"], [-1, "echo out of paper; test -e fixed"]),
    {},
    `${cfg}\nAPP_EMAIL = ops@example.com\nUSER = night`,
  );
  await ctl.run();
  const [{ to, from, raw }] = mails;
  assert.deepEqual([to, from.split("@")[0]], [["ops@example.com"], "night"]);
  assert.match(raw, /^Subject: night - FAILURE\r$.*task 2 \(t2\) exited with status 1/ms);
  assert.deepEqual(raw.match(/(?<=filename=)\S+/g), ["night.ctllog", "2.log"]);
  assert.match(
    Buffer.from(/filename=2\.log\r\n\r\n([^-]*)/.exec(raw)[1], "base64").toString(),
    /out of paper/,
  );

  await ctl.run("--ef", "0");
  ctl.write("fixed", "");
  await ctl("b", "run", "--email-on-success=false");
  await ctl("b", "run", "-e", "other@example.com");
  assert.deepEqual(
    mails.slice(1).map((mail) => [mail.to[0], /^Subject: (.*)\r/m.exec(mail.raw)[1]]),
    [["other@example.com", "night - SUCCESS"]],
  );
});

test("a mail failure is reported, hides the password, and does not fail a good run", async (t) => {
  const ctl = batchScratch(
    t,
    shellList([-1, "true"]),
    {},
    `smtp = smtp://me:hunter2@127.0.0.1:${await freePort()}`,
  );
  const { code, stderr } = await ctl.run("-e", "ops@example.com");
  assert.match(stderr, /the mail to ops@example\.com was not sent through smtp:\/\/me:\*\*\*@.*ECONNREFUSED/);
  assert.deepEqual([code, ctl.zips().length, ctl.exists("temp/night.ctllog")], [0, 1, false]);
});
