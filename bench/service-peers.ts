// The three supervisors behind one interface. Each is on its defaults, and the daemons are warm.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { npmPeer } from "./measure.ts";

/** `scripts` maps each app's name to the program that it runs. */
export function supervisors(work, scripts) {
  const apps = Object.entries(scripts);
  for (const [name, script] of apps) work.write(`${name}.cfg`, `command = ${script}\n`);
  const { ctl } = work;

  const pm2Path = join(npmPeer("pm2"), ".bin/pm2");
  const pm2 = (...args) => work.run(pm2Path, args);
  // These keep pm2 from asking its makers' servers about versions.
  Object.assign(work.env, { PM2_DISCRETE_MODE: "true", PM2_DISABLE_VERSION_CHECK: "true" });
  work.write(".pm2/touch", "0");
  pm2("ping");
  const known = new Set();
  const pm2Start = (name) =>
    known.has(name)
      ? pm2("start", name)
      : (known.add(name), pm2("start", scripts[name], "--name", name, "--interpreter", "none"));

  const conf = work.write(
    "supervisord.conf",
    `[supervisord]
logfile=${work.dir}/supervisord.log
pidfile=${work.dir}/supervisord.pid
childlogdir=${work.dir}
[unix_http_server]
file=${work.dir}/supervisor.sock
[supervisorctl]
serverurl=unix://${work.dir}/supervisor.sock
[rpcinterface:supervisor]
supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface
${apps.map(([name, script]) => `[program:${name}]\ncommand=${script}\nautostart=false`).join("\n")}
`,
  );
  work.run("supervisord", ["-c", conf]);
  const supervisorctl = (...args) => work.run("supervisorctl", ["-c", conf, ...args]);
  const pidIn = (file) => Number(readFileSync(join(work.dir, file), "utf8"));

  return {
    all: {
      ctl: {
        start: (name) => ctl(name, "-s"),
        status: (name) => ctl(name, "--status"),
        tail: (name) => ctl(name, "-t"),
        bounce: (name) => ctl(name, "-b"),
        stop: (name) => ctl(name, "-k"),
        pid: (name) => JSON.parse(ctl(name, "--json").stdout).loop_pid,
      },
      pm2: {
        start: pm2Start,
        status: (name) => pm2("status", name),
        tail: (name) => pm2("logs", name, "--nostream"),
        bounce: (name) => pm2("restart", name),
        stop: (name) => pm2("stop", name),
        pid: () => pidIn(".pm2/pm2.pid"),
      },
      supervisord: {
        start: (name) => supervisorctl("start", name),
        status: (name) => supervisorctl("status", name),
        tail: (name) => supervisorctl("tail", name),
        bounce: (name) => supervisorctl("restart", name),
        stop: (name) => supervisorctl("stop", name),
        pid: () => pidIn("supervisord.pid"),
      },
    },
    [Symbol.dispose]() {
      pm2("kill");
      supervisorctl("shutdown");
    },
  };
}
