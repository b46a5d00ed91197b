// On each page, a block with a title is saved as that file, and each `sh` block is run, in order.
import assert from "node:assert/strict";
import { existsSync, globSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { freePort } from "../support/processes.ts";
import { requiresProgram } from "../support/requires.ts";
import { CTL, ROOT, scratch } from "../support/scratch.ts";

const skip = requiresProgram("python3").skip || requiresProgram("curl").skip;
const pages = globSync(["*.md", "docs/*.md"], { cwd: ROOT }).map((page) => [
  page,
  readFileSync(join(ROOT, page), "utf8"),
]);

for (const [page, text] of pages.filter(([, each]) => each.includes("```sh\n"))) {
  test(`the examples of ${page} run`, { skip }, async (t) => {
    const ctl = scratch(t);
    const ports = { 8080: await freePort(), 7420: await freePort() };
    const withFreePorts = (content) => content.replace(/8080|7420/g, (port) => ports[port]);
    ctl.write(
      join(ctl.home, ".config/ctl/dashboard.cfg"),
      withFreePorts(ctl.read(join(ROOT, "apps/dashboard.cfg"))),
    );
    mkdirSync(ctl.path("node_modules"));
    symlinkSync(ROOT, ctl.path("node_modules/ctl"));
    await ctl("--link", "bin");
    const env = { PATH: `${dirname(CTL)}:${ctl.path("bin")}:${ctl.env.PATH}`, TMPDIR: ctl.dir };

    for (const [, language, title, body] of withFreePorts(text).matchAll(
      /^```(\w+)(?: title="(.*?)")?\n(.*?)^```$/gms,
    )) {
      if (title) ctl.write(title.replace(/^~/, ctl.home), body);
      if (language !== "sh") continue;
      const { code, stdout, stderr } = await ctl.exec("bash", ["-ec", body], { env });
      assert.equal(code, 0, body + stdout + stderr);
    }
  });
}

test("every link between the pages leads somewhere", () => {
  for (const [page, text] of pages) {
    for (const [link, path, anchor] of text.matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = join(ROOT, path ? join(dirname(page), path) : page);
      const headings = () =>
        readFileSync(target, "utf8").toLowerCase().replaceAll(",", "").replaceAll(" ", "-");
      assert.ok(existsSync(target) && (!anchor || headings().includes(`#-${anchor}\n`)), `${page}: ${link}`);
    }
  }
});
