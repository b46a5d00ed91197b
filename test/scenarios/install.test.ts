import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, scratch } from "../support/scratch.ts";

const NPM = "npm --loglevel=error --no-audit --no-fund --prefer-offline";
const INSTALLS = {
  "npm pack's tarball": `(cd copy && ln -s "$ROOT/node_modules" . && ${NPM} pack) && ${NPM} install -g --prefix "$PWD/prefix" ./copy/*.tgz`,
  "a git URL": `git -C copy init -q && git -C copy add -A && git -C copy -c user.name=test -c user.email=test@example.com commit -qm copy &&
    ${NPM} install -g --install-links --prefix "$PWD/prefix" "git+file://$PWD/copy"`,
};

for (const [source, install] of Object.entries(INSTALLS)) {
  test(`installed from ${source}, it runs the same job`, async (t) => {
    const ctl = scratch(t, { "site/app.cfg": "command = echo installed; sleep 600\ncron = * * * * * *" });
    const copy =
      'mkdir copy && git -C "$ROOT" ls-files -zco --exclude-standard | tar -C "$ROOT" --null --ignore-failed-read -cT - | tar -xC copy';
    // npm needs the caller's own settings to reach its registry.
    const built = await ctl.exec("bash", ["-c", `${copy} && ${install} && rm -rf copy`], {
      env: { ...process.env, ROOT, CTL_HOME: ctl.state },
    });
    assert.equal(built.code, 0, built.stderr);

    const installed = join(ctl.dir, "prefix/bin/ctl");
    const run = (...args) => ctl.exec(installed, args, { cwd: "site" });
    assert.equal((await run("app", "-s")).code, 0);
    await ctl.until("site/app", "runs", ({ state }) => state === "running");
    assert.match((await run("app", "-t", "-k", "--now")).stdout, /^installed\napp stopped\n$/);
    assert.match((await run("queue", "add", "--wait", "--", "true")).stdout, /^1\n/);
    await run("queue", "-k");
  });
}
