import { logOf, recordsOf } from "../../jobs/records.ts";
import type { Verb } from "../command.ts";
import { LINES_OPTION, parseOptions, readLines } from "../options.ts";
import { printLog } from "../tail.ts";
import { chosenJob } from "./choose.ts";

export const log: Verb<"jobs"> = (app, config, args) => {
  const where = `ctl ${app.name} log`;
  const { values, positionals } = parseOptions(where, args, LINES_OPTION);
  const job = chosenJob(where, config, positionals);
  printLog(job.name, { logfile: logOf(recordsOf(app, config)(job)) }, readLines(where, values.lines));
  return 0;
};
