import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { untilReplaced } from "../support/apps.ts";
import { launchBrowser, needsChromium } from "../support/browser.ts";
import { dashboardScratch } from "../support/dashboard.ts";

const MARKUP = "<img src=x onerror=alert(1)>";

/** Signs in. The test fails if the page meets an error, or asks anything of another server. */
async function openPage(t, ctl, options) {
  const browser = await launchBrowser();
  const faults = [];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  const page = await browser.newPage(options);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "request",
    (request) => request.url().startsWith(`http://127.0.0.1:${ctl.port}/`) || faults.push(request.url()),
  );
  await page.goto(ctl.link);
  return page;
}

test("sign in, watch a log grow, bounce an app and retry a failed job", needsChromium, async (t) => {
  const ctl = await dashboardScratch(t, { "web.cfg": "command = tail -n +1 -f said", said: "first line\n" });
  await ctl("web", "-s");
  await ctl("q", "-s");
  await ctl.try("q", "push", "check", JSON.stringify(MARKUP), "--wait");
  const page = await openPage(t, ctl);
  assert.ok(!page.url().includes(ctl.token));

  await page.getByRole("button", { name: "Log of web" }).click();
  const log = page.getByRole("log");
  await log.getByText("first line").waitFor();
  appendFileSync(ctl.path("said"), `${MARKUP}\nlast line\n`);
  await log.getByText(MARKUP).waitFor();
  await page.getByRole("searchbox").fill("LAST");
  await log.getByText("first line").waitFor({ state: "detached" });
  assert.equal((await log.innerText()).trim(), "last line");
  await page.getByRole("button", { name: "Close" }).click();

  const before = await ctl.status("web");
  await page.getByRole("button", { name: "Bounce web" }).click();
  await untilReplaced(ctl, "web", before);

  await page.getByText(`exited with status 1: "${MARKUP}"`).waitFor();
  assert.equal(await page.locator("img").count(), 0);
  ctl.write("fixed", "");
  await page.getByRole("button", { name: "Retry job 1" }).click();
  await page.getByRole("button", { name: "Retry job 1" }).waitFor({ state: "detached" });
  await ctl("q", "wait", "1");
});

test("on a dark phone, by keyboard, it shows periodic jobs and a batch's graph", needsChromium, async (t) => {
  const ctl = await dashboardScratch(t, {
    [`${MARKUP}.cfg`]: "command = sleep 600",
    "periodic.cfg": "kind = jobs",
    "backup.job": "evry 2 days -backup && exit 3",
    "night.cfg": "kind = batch\ntasks = night.lst",
    "night.lst": "#SHELL\n1|-1|1|0|extract|true\n2|1|1|0|load|false\n3|2|1|0|report|true",
  });
  await ctl.try("periodic", "run");
  await ctl.try("night", "run");
  const page = await openPage(t, ctl, { viewport: { width: 375, height: 700 }, colorScheme: "dark" });
  await page.getByRole("button", { name: `Start ${MARKUP}` }).press("Enter");
  await page.getByRole("button", { name: `Bounce ${MARKUP}` }).waitFor();
  assert.equal(await page.evaluate("document.activeElement.textContent"), "Bounce");

  const kill = await page.getByRole("button", { name: "Kill dash" }).boundingBox();
  assert.ok(kill.x + kill.width < 375 - 12, "the last button is inside its card");

  await page.locator("#batches").scrollIntoViewIfNeeded();
  assert.match(
    await page.getByRole("row", { name: /backup/ }).innerText(),
    /exited with status 3.*failed.*in (1d|2d)/s,
  );
  const tasks = page.getByRole("group", { name: "Graph of night" }).getByRole("listitem");
  await tasks.first().waitFor();
  assert.deepEqual(await tasks.evaluateAll((nodes) => nodes.map((node) => node.getAttribute("class"))), [
    "good",
    "bad",
    "warn",
  ]);
  assert.deepEqual(
    [await page.locator("img").count(), await page.evaluate("document.documentElement.scrollWidth")],
    [0, 375],
  );
});
