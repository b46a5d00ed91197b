import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "node:test";
import { requiresProgram } from "../support/requires.ts";
import { CTL, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const SHELLS = {
  bash: ["bash --norc", 'eval "$(ctl --completion bash)"'],
  zsh: ["zsh -f", 'autoload compinit; compinit -u -D; eval "$(ctl --completion zsh)"'],
};

for (const [shell, [program, setUp]] of Object.entries(SHELLS)) {
  const skip = requiresProgram(shell).skip || requiresProgram("tmux").skip;
  test(`Tab completes apps, verbs and flags in ${shell}`, { skip }, async (t) => {
    const ctl = scratch(t, { "website.cfg": "command = true", "$(touch ran).cfg": "command = true" });
    const env = { PATH: `${dirname(CTL)}:${ctl.env.PATH}` };
    const tmux = async (...args) =>
      (await ctl.exec("tmux", ["-S", ctl.path("tmux"), ...args], { env })).stdout;
    const shows = (pattern) =>
      until(
        `it shows ${pattern}`,
        () => tmux("capture-pane", "-p"),
        (text) => pattern.test(text),
      );
    await tmux("new-session", "-d", "-x", "200", `exec ${program}`);
    try {
      await tmux("send-keys", `${setUp}; echo set''up`, "Enter");
      await shows(/^setup$/m);
      await tmux("send-keys", "ctl we", "Tab", "--bou", "Tab");
      await shows(/ctl website --bounce/);
      await tmux("send-keys", "C-u", "ctl dashboard li", "Tab");
      await shows(/ctl dashboard link/);
      assert.ok(!ctl.exists("ran"));
    } finally {
      await tmux("kill-server");
    }
  });
}
