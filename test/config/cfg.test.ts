import assert from "node:assert/strict";
import { test } from "node:test";
import { appLines } from "../support/apps.ts";
import { scratch } from "../support/scratch.ts";

const resolved = async (ctl, cfg, options = {}) => {
  ctl.write("app.cfg", cfg);
  return JSON.parse(await ctl("app", "--check", "--json", options));
};

test("a command is the shell's, whole", async (t) => {
  const ctl = scratch(t, { "app.cfg": 'command = echo a; echo "b # c"\nrestart = never' });
  await ctl("app", "--run");
  assert.deepEqual(appLines(await ctl.log("app")), ["a", "b # c"]);
});

test("a cfg as people save it means the same as a clean one", async (t) => {
  const ctl = scratch(t);
  const clean = "command = ./serve --é\ninterval = 90s\nlog_timestamps = yes\nPORT = 0080\n";
  const wanted = await resolved(ctl, clean);
  assert.deepEqual([wanted.command, wanted.interval, wanted.env], ["./serve --é", "1m30s", { PORT: "0080" }]);
  const forms = [
    clean.replaceAll("\n", "\r\n"),
    clean.replaceAll("\n", "\r"),
    `\ufeff${clean}`,
    clean.trimEnd(),
    clean.replaceAll("\n", " \t\n\n  "),
    clean.replaceAll(" = ", "="),
    clean.replaceAll(" = ", "\u00a0=\t"),
    clean.replace("command", "Command").replace("90s", "1 Minute, 30 SECONDS").replace("yes", "TRUE"),
    clean.replace("90s", '"90" ; seconds').replace("0080", "0080 # web"),
    `[CTL]\n${clean}[other]\ncommand = theirs\nany thing`,
    `[app]\n${clean}`,
  ];
  for (const form of forms) assert.deepEqual(await resolved(ctl, form), wanted, JSON.stringify(form));
});

test("variables expand in any order, but not in single quotes", async (t) => {
  const ctl = scratch(t, { ".env": "B=file\nC=file" });
  const cfg = `command = x\nenv_file = .env\nALL = $A,$B,\${C},\${D:-none},~/x\nRAW = '$A ~'\nC = cfg\nON = true\nMIX = a#b;c\n[env]\nmy.var = 1`;
  const { env } = await resolved(ctl, cfg, { env: { A: "caller", B: "caller", C: "caller" } });
  assert.deepEqual(env, {
    ALL: `caller,file,cfg,none,${ctl.home}/x`,
    RAW: "$A ~",
    C: "cfg",
    ON: "true",
    MIX: "a#b;c",
    "my.var": "1",
    B: "***",
  });
});

test("a shell cfg is sourced, and its other variables are its own", async (t) => {
  const ctl = scratch(t);
  const shown = await resolved(
    ctl,
    'export COMMAND="run $APPNAME"\nuser=me\nLOGFILE=`echo x`.log\nSLEEP_INTERVAL=5',
  );
  assert.deepEqual([shown.command, shown.logfile, shown.interval], ["run app", ctl.path("x.log"), "5s"]);
});

const MISTAKES = [
  ["comand = x", /:1: `comand` is not a key of ctl\. Write `command`/],
  ["command = x\n\ninterval = soon", /:3: `interval = soon` is not a duration/],
  ["command = x\nTIMEOUT = 5", /:2: `TIMEOUT` is ambiguous\. Write `timeout`.*\[env\]/],
  ["command = x\nlogfile = $NOWHERE/a", /:2: .*not set\. Set NOWHERE/],
  ["command = x\ncommand = y", /:2: `command` is already set on line 1/],
  ["command = x\nexport A=$(touch ran)", /:2: `export` is shell, but this cfg is INI/],
  ["command = x\ntouch ran", /:2: this line is not `key = value`/],
  ["command = x\nA = $B\nB = $A", /depends on itself/],
  ["command = x\nWORD = open #sesame", /:2: .*may or may not begin a comment/],
  ["command = x\nenv_file = gone", /:2: the env_file .*gone does not exist/],
  ["command = x\ncron = 0 0 30 2 *", /:2: .*can never fire/],
  ["command = x\ndirs = y", /:2: `dirs` is not a key of `kind = service`.*kind = jobs/],
  ["#!/bin/bash\nCOMMAND=x\nif then", /:3: syntax error/],
  ["logfile = a", /there is no `command`, and no app\.sh/],
  [Buffer.from("\ufeffcommand = x", "utf16le"), /not UTF-8 text/],
  [`command = x\n${"#".repeat(2 ** 20)}`, /over the limit of 1MB/],
];

test("a mistake is reported with its file, line and fix, and nothing runs", async (t) => {
  const ctl = scratch(t);
  for (const [cfg, message] of MISTAKES) {
    ctl.write("app.cfg", cfg);
    const { code, stderr } = await ctl.try("app", "-s");
    assert.match(stderr, message);
    assert.ok(code === 2 && stderr.startsWith(ctl.path("app.cfg")) && !ctl.exists("ran"), stderr);
  }
});

test("an env_file's values arrive whole", async (t) => {
  const file = `\ufeff# secrets\r\nA=ab#cd\r\nexport B = "x # y" # why\r\nC='$1\\n'\r\nD=\r\nE=5 # five\r\nF="two\r\nlines"\r\nG=pa$$`;
  const print = `node -p 'JSON.stringify([..."ABCDEFG"].map((name) => process.env[name]))'`;
  const ctl = scratch(t, { "app.cfg": `command = ${print}\nenv_file = .env\nrestart = never`, ".env": file });
  const [line] = appLines(await ctl("app", "--run"));
  assert.deepEqual(JSON.parse(line), ["ab#cd", "x # y", "$1\\n", "", "5", "two\nlines", "pa$$"]);

  ctl.write(".env", "A=1\nPASSWORD=open #sesame");
  const { stderr } = await ctl.try("app", "--check");
  assert.match(stderr, /\.env:2: `PASSWORD` has a `#`/);
  assert.doesNotMatch(stderr, /sesame/);
});
