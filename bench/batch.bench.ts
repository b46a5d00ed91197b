// Graphs of small tasks with a log each, beside make -j2, which keeps no state. Arguments: shell, workers.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { compare, interleaved, range, report, wanted, workspace } from "./measure.ts";

using work = workspace();
work.write(
  "profile",
  'export APP_NAME=bench APP_TEMP_DIR=$HOME/temp APP_LOG_DIR=$HOME/logs\nmkdir -p "$APP_LOG_DIR"',
);
work.write("b.cfg", "kind = batch\nprofile = profile\ntasks = b.lst\nparallel = 2");
work.ctl("--link", "bin");

/** Layers of fifty, in which each task waits for two of the layer before. */
const parentsOf = (id) => (id < 50 ? [] : [id - 50, id - (id % 50) - 50 + ((id * 7) % 50)]);
const writeList = (count, mode, what) =>
  work.write(
    "b.lst",
    `#${mode}\n${range(count)
      .map((id) => `${id}|${parentsOf(id).join() || -1}|1|0|t${id}|${what(id)}|$ENV{APP_LOG_DIR}/${id}.log\n`)
      .join("")}`,
  );

const afresh =
  (program, ...args) =>
  () => {
    rmSync(join(work.dir, "logs"), { recursive: true, force: true });
    work.write("logs/.keep", "");
    return work.run(program, args).ms;
  };
const pyrunner = (...args) => afresh("bin/pyrunner", "-c", "profile", "-l", "b.lst", "-n", "2", ...args);

// For a program, make needs a shell to redirect its output, and ctl does not. For a builtin, both start one.
const SIZES = [
  [1000, "/bin/echo"],
  [1000, "echo"],
  [10_000, "/bin/echo"],
];

for (const [count, program] of wanted("shell") ? SIZES : []) {
  writeList(count, "SHELL", (id) => `${program} task ${id}`);
  const rules = range(count).map(
    (id) =>
      `t${id}: ${parentsOf(id)
        .map((parent) => `t${parent}`)
        .join(" ")}\n\t@${program} task ${id} >logs/${id}.log 2>&1\n`,
  );
  work.write(
    "Makefile",
    `.PHONY: ${range(count)
      .map((id) => `t${id}`)
      .join(" ")}\nall: ${range(count)
      .map((id) => `t${id}`)
      .join(" ")}\n${rules.join("")}`,
  );
  const { zipped, plain, make } = await interleaved(count > 1000 ? 3 : 7, {
    zipped: pyrunner(),
    plain: pyrunner("--nozip"),
    make: afresh("make", "-j2"),
  });
  compare(`${count} tasks of ${program}, --nozip`, "ms", { ctl: plain, make }, { goal: 1 });
  compare(`${count} tasks of ${program}, and the zip of their logs`, "ms", { ctl: zipped, make });
  if (program === "echo")
    compare("the same, from Node with no logs or state", "ms", {
      ctl: plain,
      bare: work.bareRunner(`${count}`, "plain", "/bin/sh", "-c", "echo"),
    });
  report(`${count} tasks loaded and listed`, {
    unit: "ms",
    ctl: work.ctl("b", "run", "--dryrun").ms,
    limit: 1000,
  });
}

if (wanted("workers")) {
  work.write(
    "steps.py",
    "from pyrunner import Worker\nclass Step(Worker):\n    def run(self): self.context['n'] = 1\n",
  );
  work.write(
    "steps.ts",
    "export const Step = ({ context }: { context: Map<string, number> }) => context.set('n', 1);",
  );
  const python = work.run("python3", ["-c", "import sys; print(sys.executable)"]).stdout.trim();
  work.env.PATH = `${join(python, "..")}:${work.env.PATH}`;
  for (const [module, empty] of [
    ["steps", `${python} -c pass`],
    ["steps.ts", "node /dev/null"],
  ]) {
    writeList(100, "PYTHON", () => `${module}|Step|`);
    const floor = afresh("sh", "-c", `seq 100 | xargs -P2 -I{} ${empty}`);
    compare(
      `100 ${module === "steps" ? "Python" : "TypeScript"} workers`,
      "ms",
      await interleaved(3, { ctl: pyrunner(), "empty runs": floor }),
    );
  }
}
