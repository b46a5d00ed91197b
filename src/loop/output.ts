// A loop's log, and the pipe that brings its children's output there.
import { join } from "node:path";
import type { App, Config } from "../config/config.ts";
import { OutputPump } from "../log/pump.ts";
import { type LogSettings, LogWriter } from "../log/writer.ts";
import type { Log } from "./kind.ts";

export const rotationOf = (config: Config) => ({ maxSize: config.log_max_size, keep: config.log_keep });

const settingsOf = (config: Config): LogSettings => ({
  logfile: config.logfile,
  logPattern: config.logPattern,
  rotation: config.selfLocking ? undefined : rotationOf(config),
  timestamps: config.log_timestamps,
});

/** Throws if the log that this cfg names cannot be written. */
export const prepareLog = (config: Config) => new LogWriter(settingsOf(config)).prepare();

export class Output implements Log {
  readonly writer: LogWriter;
  readonly pump: OutputPump;

  constructor({ stateDir }: App, config: Config, echo: LogWriter["echo"]) {
    this.writer = new LogWriter(settingsOf(config));
    this.writer.echo = echo;
    this.pump = new OutputPump(join(stateDir, "output"), this.write);
  }

  readonly note = (text: string): void => {
    this.pump.drain();
    this.writer.note(text);
  };

  readonly write = (bytes: Uint8Array): void => this.writer.write(bytes);

  moveTo(config: Config): void {
    this.pump.drain();
    this.writer.settings = settingsOf(config);
  }

  tend(): void {
    this.writer.retry();
    this.pump.relax();
  }
}
