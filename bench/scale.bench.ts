// Services in numbers and at size. Arguments choose among: ready, many, tail, restarts, runit.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { freePort } from "../test/support/processes.ts";
import { until } from "../test/support/until.ts";
import { compare, CTL, interleaved, now, privateMb, range, report, wanted, workspace } from "./measure.ts";

using work = workspace();
const { ctl } = work;
const statusOf = (app) => JSON.parse(work.run(CTL, [app, "--json"], { ok: [0, 1] }).stdout);

if (wanted("ready")) {
  const opened = 'fs.writeFileSync("opened", String(performance.timeOrigin + performance.now()))';
  work.write(
    "web.cfg",
    `command = node -e 'setTimeout(() => net.createServer().listen(process.env.PORT, () => ${opened}), 300)'\nready = port $PORT\nPORT = ${await freePort()}`,
  );
  const lag = () => {
    ctl("web", "-s");
    const returned = now();
    ctl("web", "-k");
    return returned - Number(readFileSync(join(work.dir, "opened"), "utf8"));
  };
  compare("from the port opening to -s returning", "ms", await interleaved(11, { ctl: lag }), { limit: 20 });
}

if (wanted("many")) {
  using many = workspace();
  for (const n of range(100)) many.write(`app${n}.cfg`, "command = sleep 1000");
  report("--all -s, 100 apps", { unit: "ms", ctl: many.ctl("--all", "-s").ms });
  await pause(3000); // until the loops have settled
  const table = await interleaved(11, { ctl: () => many.ctl().ms, node: many.emptyNode });
  compare("the table of 100 running apps", "ms", table, { goal: 1 / 3 });
  report("--all -k, 100 apps", { unit: "ms", ctl: many.ctl("--all", "-k").ms });
}

if (wanted("tail")) {
  for (const name of ["small", "large"]) {
    work.write(`${name}.cfg`, `command = true\nlogfile = ${name}.log`);
    truncateSync(work.write(`${name}.log`, ""), name === "large" ? 5 * 2 ** 30 : 0);
    appendFileSync(join(work.dir, `${name}.log`), "a line\n".repeat(100));
  }
  compare(
    "-t on a 5 GB log",
    "ms",
    await interleaved(11, { ctl: () => ctl("large", "-t").ms, "small log": () => ctl("small", "-t").ms }),
    { goal: 0.9 },
  );
}

if (wanted("restarts")) {
  work.write(
    "crash.cfg",
    "command = false\nrestart_delay = 1ms\nrestart_delay_max = 1ms\nlog_max_size = 100KB",
  );
  work.run(CTL, ["crash", "-s"], { ok: [0, 1] });
  const at = async (count) => {
    const { loop_pid: pid } = await until(
      `${count} restarts`,
      () => statusOf("crash"),
      ({ restarts }) => restarts >= count,
      300_000,
    );
    return { memory: privateMb(pid), descriptors: readdirSync(`/proc/${pid}/fd`).length };
  };
  const [early, late] = [await at(5000), await at(15_000)];
  report("memory gained over 10,000 restarts", { unit: "MB", ctl: late.memory - early.memory, limit: 5 });
  report("descriptors gained over 10,000 restarts", {
    unit: "",
    ctl: late.descriptors - early.descriptors,
    limit: 2,
  });
  ctl("crash", "-k");
}

if (wanted("runit")) {
  work.write("app/run", "#!/bin/sh\nexec sleep 1000\n", 0o755);
  work.write("app.cfg", "command = sleep 1000");
  const runsv = spawn("runsv", ["./app"], { cwd: work.dir, stdio: "ignore" });
  ctl("app", "-s");
  compare(
    "status, beside runit",
    "ms",
    await interleaved(11, { ctl: () => ctl("app").ms, sv: () => work.run("sv", ["status", "./app"]).ms }),
  );
  work.run("sv", ["exit", "./app"]);
  await once(runsv, "exit");
}
