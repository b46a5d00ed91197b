import { basename } from "node:path";
import {
  cfgsIn,
  findApp,
  foldersFrom,
  isActive,
  recordedApps,
  SHIPPED,
  userFolder,
} from "../control/find.ts";
import { commonKeys } from "../config/keys.ts";
import { readTextFile } from "../config/text-file.ts";
import { isCtlCfg } from "../control/local-apps.ts";
import { type Call, LONG_FLAGS, wrongCall } from "./arguments.ts";
import type { Command } from "./command.ts";
import { print } from "./print.ts";
import { verbsOf } from "./verbs.ts";

const FLAGS = ["-s", "-b", "-k", "-t", "-f", "-h", "-n", ...LONG_FLAGS].join(" ");

const SCRIPTS: Record<string, string> = {
  bash: `_ctl() {
  local word=\${COMP_WORDS[COMP_CWORD]} choice choices
  if [[ $word == -* ]]; then choices=$(printf '%s\\n' ${FLAGS})
  elif ((COMP_CWORD == 1)); then choices=$("$1" --completion words 2>/dev/null)
  elif ((COMP_CWORD == 2)); then choices=$("$1" "\${COMP_WORDS[1]}" --completion words 2>/dev/null)
  fi
  COMPREPLY=()
  # Not compgen -W, which would expand a file name such as '$(cmd).cfg'.
  while IFS= read -r choice; do
    [[ $choice && $choice == "$word"* ]] && COMPREPLY+=("$(printf %q "$choice")")
  done <<<"$choices"
  return 0
}
complete -o default -F _ctl ctl`,
  zsh: `#compdef ctl
_ctl() {
  if [[ $PREFIX == -* ]]; then compadd -- ${FLAGS}
  elif ((CURRENT == 2)); then compadd -- \${(f)"$($words[1] --completion words 2>/dev/null)"} || _files
  elif ((CURRENT == 3)); then compadd -- \${(f)"$($words[1] $words[2] --completion words 2>/dev/null)"}
  else _files
  fi
}
if [[ $funcstack[1] == _ctl ]]; then _ctl "$@"; else compdef _ctl ctl; fi`,
};

/** The names of apps, or one app's verbs. A press of Tab must not source a cfg, so the kind is read as text. */
async function words(call: Call): Promise<string[]> {
  if (call.app) {
    const app = findApp(call.app, call);
    const written =
      /^\s*kind\s*=\s*["']?(\w+)/im.exec(readTextFile(app.cfg))?.[1]?.toLowerCase() ?? "service";
    return Object.keys(await verbsOf(commonKeys.kind.read(written)));
  }
  const cfgs = [...foldersFrom(), userFolder()].flatMap(cfgsIn).filter(isCtlCfg);
  const running = recordedApps().filter(isActive);
  return [
    ...new Set([
      ...cfgs.map((cfg) => basename(cfg, ".cfg")),
      ...running.map(({ app }) => app.name),
      ...SHIPPED,
    ]),
  ];
}

export const completion: Command = async (call) => {
  const shell = call.value!;
  if (shell !== "words" && !Object.hasOwn(SCRIPTS, shell))
    throw wrongCall(`there is no completion for \`${shell}\``, "Name bash or zsh");
  print(SCRIPTS[shell] ?? (await words(call)).join("\n"));
  return 0;
};
