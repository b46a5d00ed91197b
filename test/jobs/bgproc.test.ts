import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { awaitFile, untilGone, untilLines, untilPrinted } from "../support/apps.ts";
import { jobsScratch } from "../support/jobs.ts";
import { until } from "../support/until.ts";

test("-o logs its search, runs the jobs in order, and logs a failure", async (t) => {
  const ctl = await jobsScratch(t, {
    b: "printlog hi; echo $TEMP_DIR $SLEEP_TIME >&2",
    ".hidden/a": "exit 3",
  });
  ctl.write("jobs/off.job.disabled", "touch never");
  const { code, stdout } = await ctl.linked("bgproc", ["-o", "./jobs"], { env: { BGPROC_DATE_FMT: "+T" } });
  const search = "T:Searching for jobs in:\nT:./jobs\nT:Job List:\nT:./jobs/.hidden/a.job\nT:./jobs/b.job\n";
  assert.deepEqual([code, stdout], [1, `${search}T:hi\n${ctl.dir} 60\n`]);
  assert.match(
    ctl.read("bgproc.log").replace(search, ""),
    /^T:error:job \.hidden\/a exited with status 3 .*\nT:hi\n$/,
  );
  assert.equal(statSync(ctl.path("bgproc.log")).mode & 0o777, 0o600);
});

test("its other flags, warnings and exit codes", async (t) => {
  const ctl = await jobsScratch(t, {
    a: "evry 2 days -a && true; echo noise",
    "sub/b": "evry 1 hour -b && true",
  });
  ctl.write("typed", "cat; exit 7");
  const cases = [
    ["-j jobs", 0, /^jobs\/a\.job\njobs\/sub\/b\.job\n$/],
    ["-Jnj jobs", 0, /^jobs\/a\.job\n$/],
    ["-J", 0, /^\.\n$/, /^No directories given, searching the current directory recursively\.\.\.\n$/],
    ["-j gone", 0, /^$/, /^Warning: gone does not exist\.\.\.\nWarning: gone is not a directory\.\.\.\n$/],
    ["-qj gone", 0, /^$/],
    ["-p jobs", 0, /^noise\na - 1 day, 23 hours, 59 minutes, \d+ seconds\nb - 59 minutes, \d+ seconds\n$/],
    ["-oqF 4 jobs/sub", 0, /^$/],
    ["-qd jobs/sub", 0, /^tag_name:b\n/],
    ["-t typed", 7, /^input$/, /exited with status 7/],
    ["-t jobs/sub/b.job", 2, /^$/],
    ["-t gone", 1, /^Cannot read file: gone\n$/],
    ["-F x", 1, /^Invalid argument for to -F \(not a number\): x\n$/, /-F x/],
    ["-z", 1, /^Run 'bgproc -h' for help\n$/, /-z/],
    ["-h", 0, /^Usage: bgproc/],
  ];
  for (const [args, code, stdout, stderr = /^$/] of cases) {
    const result = await ctl.linked("bgproc", args.split(" "), { input: "input" });
    assert.equal(result.code, code, args);
    assert.match(result.stdout, stdout);
    assert.match(result.stderr, stderr);
  }
});

test("-F runs jobs side by side", async (t) => {
  const ctl = await jobsScratch(t, { a: `touch a; ${awaitFile("b")}`, b: `touch b; ${awaitFile("a")}` });
  assert.equal((await ctl.linked("bgproc", ["-oF2", "jobs"])).code, 0);
});

test("the loop holds a lock that ends with it, and touches its last-run file", async (t) => {
  const ctl = await jobsScratch(t, { a: "echo >>ran" }, "", { BGPROC_SLEEPTIME: "0.05" });
  const start = () => ctl.begin(ctl.path("bin/bgproc"), ["jobs"]);
  const first = start();
  await untilPrinted(first, /^\d+:Sleep duration: 0\.05\n\d+:Starting loop\.\.\.\n/);
  await untilLines(ctl, "ran", 3);
  assert.ok(ctl.exists(`${ctl.home}/.cache/bgproc.lastrun`));
  const refused = await start().done;
  assert.equal(refused.code, 1);
  assert.match(
    refused.stderr,
    /^Lockfile at .*bgproc\.lock already exists, exiting\.\.\.\n.*BGPROC_LOCKFILE/,
  );

  first.child.kill("SIGKILL");
  await untilGone(first.pid);
  const second = start();
  await untilLines(ctl, "ran", ctl.lines("ran").length + 3);
  second.child.kill("SIGTERM");
  await second.done;
  assert.ok(!ctl.exists("bgproc.lock"));
});

test("send-error logs, notifies with the text as data, and does not end the job", async (t) => {
  const ctl = await jobsScratch(t, { a: `send-error '-x $(touch never)' && echo sent` });
  ctl.write("mock/notify-send", '#!/bin/sh\nprintf "%s\\n" "$@" >notified');
  const env = { PATH: `${ctl.path("mock")}:${ctl.env.PATH}`, BGPROC_TITLE: "mine" };
  assert.equal((await ctl.linked("bgproc", ["-oq", "jobs"], { env })).stdout, "-x $(touch never)\nsent\n");
  assert.deepEqual(ctl.lines("notified"), ["-u", "critical", "--", "mine", "-x $(touch never)"]);
  assert.match(ctl.read("bgproc.log"), /^\d+:error:-x \$\(touch never\)\n$/);
});

test("a program that a job leaves running outlives the pass, and can still write", async (t) => {
  const ctl = await jobsScratch(t, { a: `(${awaitFile("go")}; echo late) &` });
  const pass = ctl.begin(ctl.path("bin/bgproc"), ["-oq", "jobs"]);
  await until("the pass has ended", () => pass.child.exitCode === 0);
  ctl.write("go", "");
  assert.equal((await pass.done).stdout, "late\n");
});

test("on_machine matches this machine's files, and bgproc_on_machine runs each of its jobs once", async (t) => {
  const folders =
    "all all/debian linux linux/all linux/arch linux/debian linux/debian/acer linux/debian/all linux/debian/nas linux/acer mac";
  const jobs = Object.fromEntries(folders.split(" ").map((folder) => [`${folder}/x`, `echo ${folder}`]));
  const ctl = await jobsScratch(t, jobs, "", { ON_MACHINE_HOSTNAME: " acer " });
  for (const file of ["all.sh", "linux.sh", "linux/debian.sh"]) ctl.write(`jobs/${file}`, "");
  ctl.write("mock/lsb_release", "#!/bin/sh\necho Debian");
  ctl.env.PATH = `${ctl.path("mock")}:${ctl.env.PATH}`;
  const onMachine = async (args) =>
    (await ctl.linked("on_machine", args.split(" "))).stdout.replaceAll(`${ctl.dir}/jobs/`, "");
  const ours = "all\nall/debian\nlinux\nlinux/all\nlinux/debian\nlinux/debian/acer\nlinux/debian/all\n";
  assert.equal(await onMachine("%o_%d_%h%x"), "linux_debian_acer%x\n");
  assert.equal(await onMachine("-cmd match -base jobs -filter dir %o/%d/%h"), ours);
  assert.equal(
    await onMachine("--cmd=match -base jobs -filter file -json %o/%d.sh"),
    '["all.sh","linux/debian.sh","linux.sh"]',
  );
  assert.equal((await ctl.linked("on_machine", ["-nope"])).code, 2);

  const { stdout } = await ctl.linked("bgproc_on_machine", ["-oq"], { env: { BGPROC_PATH: "gone::jobs" } });
  assert.equal(stdout, `Base dir "gone" does not exist\n${ours}`);
  assert.equal((await ctl.linked("bgproc_on_machine", ["-h"])).code, 1);
});
