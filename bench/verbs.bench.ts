// Each verb through each interface, at a usual size and at ten times that. None should grow faster than its answer.
import { openQueue } from "ctl";
import { join } from "node:path";
import { send } from "../test/support/dashboard.ts";
import { freePort } from "../test/support/processes.ts";
import { CTL, median, now, range, workspace } from "./measure.ts";

const times = {};

for (const size of [100, 1000]) {
  using work = workspace();
  const port = await freePort();
  const files = {
    "web.cfg": `command = seq ${size * 100}; exec sleep 1000\n${range(size / 10)
      .map((n) => `V${n} = ${n}\n`)
      .join("")}`,
    "j.cfg": "kind = jobs",
    "q.cfg": "kind = queue\ndatabase = q.db\nparallel = 24",
    "b.cfg": "kind = batch\ntasks = b.lst",
    "b.lst": `#SHELL\n${range(size)
      .map((n) => `${n}|${n ? n >> 1 : -1}|1|0|t${n}|true\n`)
      .join("")}`,
    profile: "",
    "dash.cfg": `kind = dashboard\nlisten = ${port}\nqueue = q`,
    "handlers/say.mjs": "export default () => console.log('said');",
    ...Object.fromEntries(range(size).map((n) => [`job${n}.job`, `evry 1 day -tag${n} && echo ran`])),
  };
  for (const [name, content] of Object.entries(files)) work.write(name, content);
  for (const n of range(size)) work.write(`.local/share/evry/data/tag${n}`, `${Date.now()}`);
  work.env.TMPDIR = work.dir;
  work.ctl("--link", "bin");
  work.run(CTL, ["q", "push", "say", "--from", "-"], { input: "{}\n".repeat(size * 10) });
  work.ctl("q", "work");
  work.ctl("b", "run");
  work.ctl("web", "-s");
  const [, token] = /token=(\S+)/.exec(work.ctl("dash", "-s").stdout);
  await using queue = await openQueue(join(work.dir, "q.db"));
  const id = await queue.push("say");

  /** Several calls are taken in turn, as one may undo the last. */
  async function time(calls) {
    const samples = {};
    for (const _ of range(3)) {
      for (const [name, call] of calls) {
        const began = now();
        await call();
        (samples[name] ??= []).push(now() - began);
      }
    }
    for (const [name, all] of Object.entries(samples)) (times[name] ??= []).push(median(all));
  }
  const label = (line) => line.replace(`${id}`, "ID");
  const command = (line) => {
    const [program, ...args] = line.split(" ");
    return [label(line), () => work.run(program === "ctl" ? CTL : `bin/${program}`, args)];
  };
  const request = (line) => {
    const [method, path, body] = line.split(" ");
    const call = async () => {
      const { status, text } = await send(port, method, path, {
        body,
        headers: { authorization: `Bearer ${token}` },
      });
      if (status !== 200) throw new Error(`${line}: ${text}`);
    };
    return [label(line), call];
  };
  const under = (start, ends) => ends.split(", ").map((end) => `${start}${end}`);

  await time(
    [
      ...under("ctl web ", "--check, --status, -t, -b"),
      ...under("ctl j ", "run, list, force job1, log job1"),
      ...under(
        "ctl q ",
        `push say, add -- true, list, stats, log 1, follow 1, wait 1, cancel ${id}, retry ${id}, pause, resume, clean`,
      ),
      ...under("ctl b ", "graph, run --dryrun, run -x 1"),
      ...under(
        "",
        "ctl dash link, bgproc -j ., bgproc -pq ., evry duration 1d, on_machine, pyrunner -c profile -l b.lst -x 1",
      ),
    ].map(command),
  );
  await time([
    ...[
      ...under(
        "GET /api/",
        "apps, apps/web/log, apps/j/overview, apps/q/overview, apps/b/overview, jobs, jobs/1",
      ),
      ...under(
        "POST /api/",
        `jobs {"type":"say"}, jobs/cleanup, jobs/${id}/cancel, jobs/${id}/retry, apps/web/bounce, apps/web/kill, apps/web/start`,
      ),
    ].map(request),
    ["library push", () => queue.push("say")],
    ["library stats", queue.stats],
    ["library cleanup", () => queue.cleanup()],
  ]);
}

console.log("With 100, then 1,000, job files and tasks; ten times as many queued jobs");
for (const [name, [usual, large]] of Object.entries(times))
  console.log(
    `${name.padEnd(52)} ${usual.toFixed(1)}, ${large.toFixed(1)} ms, ${(large / usual).toFixed(1)} times`,
  );
