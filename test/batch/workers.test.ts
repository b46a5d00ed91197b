import assert from "node:assert/strict";
import { test } from "node:test";
import { untilGone, untilLines } from "../support/apps.ts";
import { batchScratch, workerList } from "../support/batch.ts";
import { signal } from "../support/processes.ts";
import { requiresProgram } from "../support/requires.ts";

const python = requiresProgram("python3");

const STEPS = `import os, sys, time, datetime
from pyrunner import Worker, ShellWorker
from pyrunner.worker.abstract import Worker as Same
class Pick(Worker):
    def run(self):
        self.context["guests"] = self.argv
        self.context.set("exact", [1.0, 2**70, (1, 2), datetime.date(2027, 1, 5)])
        self.context[7] = "seven"
class Greet(Same):
    def run(self):
        assert self.context["exact"] == [1.0, 2**70, (1, 2), datetime.date(2027, 1, 5)] and self.context[7] == "seven"
        del self.context["exact"], self.context[7]
        assert not self.context.has_key("exact") and "count" in self.context
        self.logger.info(dict(self.context.items()))
        print(self.context.keys)
class Life(Worker):
    def note(self, name):
        print("in", name)
        if name in self.argv: raise ValueError("no " + name)
    def on_start(self): self.note("on_start")
    def run(self): self.note("run")
    def on_success(self): self.note("on_success")
    def on_fail(self): self.note("on_fail")
    def on_exit(self): self.note("on_exit")
class Exits(Worker):
    def run(self): sys.exit(3)
class Killed(Worker):
    def run(self): os.kill(os.getpid(), 9)
class Returns(Worker):
    def run(self): return 256
class Shell(ShellWorker): pass
class Plain:
    def __init__(self): raise RuntimeError
    def run(self): self.set_return_code(4)
class Four(Worker):
    def __init__(self, context, retcode, logfile, argv): super().__init__(context, retcode, logfile, argv)
    def run(self): self.retcode = int(self.argv[0])
class Asks(Worker):
    def run(self): print(self.context.get("colour"), self.context.get("size", "large"), self.context.get("given"))
class Sleeps(Worker):
    def run(self):
        open("held", "a").write("%d\\n" % os.getpid())
        time.sleep(600)
`;

const SCRIPTS = `export class Count {
  declare context: { get(key: string): string[]; set(key: string, value: unknown): void };
  async run() { this.context.set("count", { of: this.context.get("guests").length }); }
}
export const returns = ({ argv }) => Number(argv[0]);
export const throws = { run() { throw new Error("no luck"); }, onFail({ logger }) { logger.warn("cleaning up"); } };
export const stalls = () => new Promise(() => {});`;

const withWorkers = (t, ...tasks) =>
  batchScratch(t, workerList(...tasks), { "workers/steps.py": STEPS, "workers/scripts.ts": SCRIPTS });

test("Python and TypeScript workers share one context", python, async (t) => {
  const ctl = withWorkers(
    t,
    [-1, `steps|Pick|Ada, "Lin, Jr.",'e'`],
    [1, "scripts.ts|Count|"],
    [2, "steps|Greet|"],
  );
  await ctl("b", "run", "--nozip", "--preserve-context");
  assert.match(
    ctl.read("logs/today/3.log"),
    /^INFO - [-\d :.]{26} - \{'guests': \['Ada', 'Lin, Jr\.', "'e'"\], 'count': \{'of': 3\}\}\n\['guests', 'count'\]$/m,
  );
  assert.ok(ctl.exists("temp/night.ctx") && !ctl.exists("temp/night.ctllog"));
});

test("every way that a worker can fail is a failure, with its reason", python, async (t) => {
  const cases = {
    "steps|Exits|": "exited with status 3",
    "steps|Killed|": "was killed by SIGKILL",
    "steps|Returns|": "failed with code 256",
    "steps|Shell|exit 6": "failed with code 6",
    "steps|Plain|": "failed with code 4",
    "steps|Four|9": "failed with code 9",
    "nowhere|Worker|":
      "failed with code 905, as it cannot be loaded: ModuleNotFoundError: No module named 'nowhere'",
    "steps|Life|on_start": "failed with code 902: ValueError: no on_start",
    "steps|Life|on_success": "failed with code 904: ValueError: no on_success",
    "scripts|returns|5": "failed with code 5",
    "scripts|throws|": "failed with code 903: Error: no luck",
    "scripts|stalls|": "awaited something that can never happen",
    "scripts|returns|0": null,
  };
  const ctl = withWorkers(t, ...Object.keys(cases).map((task) => [-1, task, 2]));
  assert.equal((await ctl.run("--nozip")).code, 1);
  assert.deepEqual(
    (await ctl.graph()).tasks.map(({ failure }) => failure),
    Object.values(cases),
  );
  const steps = (id) =>
    ctl
      .read(`logs/today/${id}.log`)
      .split("RESTART")[0]
      .match(/(?<=^in ).*/gm)
      .join();
  assert.deepEqual([steps(8), steps(9)], ["on_start,on_fail,on_exit", "on_start,run,on_success,on_exit"]);
  assert.doesNotMatch(ctl.read("logs/today/7.log"), /RESTART/);
  assert.match(ctl.read("logs/today/11.log"), /^WARN - .* - cleaning up$/m);
});

test("-i asks for what is missing, and --cvar sets it", python, async (t) => {
  const ctl = withWorkers(t, [-1, "steps|Asks|"]);
  assert.match(
    await ctl("b", "run", "-i", "--nozip", "--cvar", "given=a=b", { input: "red\n" }),
    /^Please provide a value for 'colour': /,
  );
  assert.match(ctl.read("logs/today/1.log"), /^red large a=b$/m);
});

const DRIVER = `import os, sys
from pyrunner import PyRunner
from pyrunner.notification import Notification
app = PyRunner(config_file="config/app_profile", proc_file="config/b.lst")
for name in ("create", "restart", "start", "success", "fail", "destroy"):
    getattr(app, "on_" + name)(lambda name=name: print("hook", name, app.context.get("count")))
class Mine(Notification):
    def emit_notification(self, config, register):
        print("notified", config["app_name"], sorted(node.name for node in register.failed_nodes))
app.plugin_notification(Mine())
app.config["silent"] = True
app.context["guests"] = [os.environ["APP_NAME"]]
assert app.add_node(name="added", module="pyrunner", worker="ShellWorker", arguments=["test -e fixed"], logfile="added.log", dependencies=["t1"])
sys.exit(app.execute())
`;

test("a driver script runs its hooks, nodes and plug-in, and resumes", python, async (t) => {
  const ctl = withWorkers(t, [-1, "scripts|Count|"]);
  ctl.write("driver.py", DRIVER);
  const failed = await ctl.python(["driver.py"]).done;
  const counted = "{'of': 1}";
  assert.equal(
    failed.stdout + failed.stderr,
    `hook create None\nhook start None\nhook fail ${counted}\nhook destroy ${counted}\nnotified night ['added']\n`,
  );
  assert.equal(failed.code, 1);
  ctl.write("fixed", "");
  const resumed = await ctl.python(["driver.py", "-r"]).done;
  assert.match(
    `${resumed.code} ${resumed.stdout}`,
    /^0 hook restart \{'of': 1\}\nhook start .*\nhook success /,
  );
  assert.equal((await ctl.python(["driver.py", "-v"]).done).stdout, "PyRunner v5.3.0\n");
});

test(
  "an older driver works, a timeout is not retried, and a custom serde is refused by name",
  python,
  async (t) => {
    const ctl = withWorkers(t, [-1, "steps|Exits|"]);
    ctl.write(
      "old.py",
      `import sys, pathlib
from pyrunner.core.pyrunner import PyRunner
from pyrunner.serde import SerDe
app = PyRunner()
app.source_config_file(pathlib.Path("config/app_profile"))
app.load_from_file(pathlib.Path("config/b.lst"))
app.parse_args()
app.add_node(name="slow", module="pyrunner", worker="ShellWorker", argv=["echo >>tries; sleep 600"], logfile="slow.log", timeout=0.3, retries=3)
app.exec_disable([1])
print("failed:", app.execute(), [node.name for node in app.register.norun_nodes])
class Yaml(SerDe): pass
app.plugin_serde(Yaml())`,
    );
    const { stdout, stderr } = await ctl.python(["old.py"]).done;
    assert.match(stdout, /slow\) timed out.*^failed: 1 \['t1'\]$/ms);
    assert.match(stderr, /Yaml: ctl takes no custom SerDe/);
    assert.equal(ctl.lines("tries").length, 1);
  },
);

for (const name of ["SIGINT", "SIGKILL"]) {
  test(`${name} to a driver ends its tasks, and a second driver is refused until then`, python, async (t) => {
    const ctl = withWorkers(t, [-1, "steps|Sleeps|"]);
    ctl.write("driver.py", DRIVER);
    const driver = ctl.python(["driver.py"]);
    const [pid] = await untilLines(ctl, "held");
    assert.match(
      (await ctl.python(["driver.py"]).done).stderr,
      /OSError: night: this job is running already/,
    );
    signal(driver.pid, name);
    await untilGone(pid);
    const { code, stdout } = await driver.done;
    assert.equal(code, name === "SIGINT" ? 255 : null);
    assert.doesNotMatch(stdout, /hook destroy/);
  });
}

for (const [args, input] of [[[], "My Job\n\nshell\n\n"], [["--name", "my_job"]]]) {
  test(
    `--setup by ${input ? "prompts" : "flags"} makes a project that runs in each way`,
    python,
    async (t) => {
      const ctl = batchScratch(t, "");
      await ctl("--link", "bin");
      const options = { env: { PATH: `${ctl.path("bin")}:${ctl.env.PATH}` } };
      const setup = () => ctl.exec("pyrunner", ["--setup", ...args], { ...options, input });
      assert.equal((await setup()).code, 0);
      assert.match(await ctl("./my_job", "run"), /Final Status: SUCCESS/);
      for (const script of ["main.sh", "my_job.py"])
        assert.match((await ctl.exec(ctl.path(`my_job/${script}`), [], options)).stdout, /1 completed/);
      assert.match((await setup()).stderr, /exists already/);
    },
  );
}
