// A pass over many job files with nothing due, beside bgproc's way: one bash and one small program for each.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../test/support/until.ts";
import { compare, interleaved, median, range, report, workspace } from "./measure.ts";

const SHAPES = {
  "gate-only": (n) =>
    `#!/bin/bash\n# job ${n}\nevry ${n + 1} days -tag${n} && {\n  printlog 'working'\n  true\n}\n`,
  guarded: (n) => `#!/bin/bash\n[ -e /dev/null ] || exit 0\nevry ${n + 1} days -tag${n} && true\n`,
};

for (const count of [200, 2000]) {
  for (const [shape, textOf] of Object.entries(SHAPES)) {
    using work = workspace();
    work.env.TMPDIR = work.dir;
    work.write("jobs.cfg", "kind = jobs\ndirs = jobs");
    for (const n of range(count)) {
      work.write(`jobs/job${n}.job`, textOf(n));
      work.write(`.local/share/evry/data/tag${n}`, `${Date.now()}`);
    }
    work.ctl("--link", "bin");
    // The smallest program that there is stands in for evry, and says that nothing is due.
    work.write("peer/.keep", "");
    work.run("ln", ["-s", "/bin/false", "peer/evry"]);
    const baseline =
      'PATH=$PWD/peer:$PATH; find jobs -name "*.job" | while read -r job; do bash "$job"; done; true';
    const { bgproc, verb, peer } = await interleaved(count > 200 ? 3 : 7, {
      bgproc: () => work.run("bin/bgproc", ["-oq", "jobs"]).ms,
      verb: () => work.ctl("jobs", "run").ms,
      peer: () => work.run("bash", ["-c", baseline]).ms,
    });
    const goal = shape === "guarded" ? 1 : 5;
    compare(`ctl jobs run, ${count} ${shape} files`, "ms", { ctl: verb, baseline: peer }, { goal });
    compare(`bgproc -o, ${count} ${shape} files`, "ms", { ctl: bgproc, baseline: peer }, { goal });
    if (shape === "guarded") report(`list, ${count} files`, { unit: "ms", ctl: work.ctl("jobs", "list").ms });
  }
}

using work = workspace();
work.ctl("--link", "bin");
const single = {
  ctl: () => work.run("bin/evry", ["1d", "-x"], { ok: [0, 2] }).ms,
  "a small program": () => work.run("/bin/true").ms,
};
compare("one evry from a shell", "ms", await interleaved(11, single));

work.write("jobs.cfg", "kind = jobs");
work.write("starts", "");
work.write("tick.job", '# ctl: cron="* * * * * *"\necho $EPOCHREALTIME >>starts');
work.ctl("jobs", "-s");
const starts = await until(
  "it has run",
  () => readFileSync(join(work.dir, "starts"), "utf8").split("\n").slice(0, -1),
  (all) => all.length >= 7,
);
report("from a job's time to its first instruction", {
  unit: "ms",
  ctl: median(starts.map((at) => (at % 1) * 1000)),
  limit: 50,
});
