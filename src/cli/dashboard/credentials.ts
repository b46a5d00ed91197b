import { type Credentials, signInLink, tokenOf } from "../../dashboard/token.ts";
import { askKind } from "../../loop/channel.ts";
import type { Verb } from "../command.ts";
import { parseOnlyOptions } from "../options.ts";
import { isTerminal, print, printError } from "../print.ts";

/** A running dashboard is asked, as its cfg may have been read in another environment than this caller's. */
export const printing =
  (what: keyof Credentials): Verb<"dashboard"> =>
  async (app, config, args) => {
    parseOnlyOptions(`ctl ${app.name} ${what}`, args, {});
    const running = (await askKind(app.stateDir, null)) as Credentials | null | undefined;
    if (running) print(running[what]);
    else {
      const token = tokenOf(app, config);
      print(what === "token" ? token : signInLink(config.listen, token));
      if (isTerminal(2)) printError(`${app.name} is not running. Start it with \`ctl ${app.name} -s\`.`);
    }
    return 0;
  };
