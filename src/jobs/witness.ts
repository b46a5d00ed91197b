// What one attempt at a job does with its tools, and what that makes of its exit status.
import { describeExit, type Exit, exitStatus, succeeded } from "../run/exit.ts";
import { evry, NOT_DUE } from "./evry.ts";
import type { Runnable } from "./job-file.ts";
import { onMachine } from "./on-machine.ts";
import type { Run } from "./records.ts";
import { type Claim, type Gate, tryGate } from "./stamps.ts";
import type { Answer } from "./tool-server.ts";

const KEPT_OUTPUT = 1024;
/** More than any job has, unless it makes up tags in a loop. */
const KEPT_GATES = 1000;

export class Witness {
  /** By their stamps. */
  readonly gates = new Map<string, Gate>();
  opened = false;
  error: string | null = null;
  readonly #force: boolean;
  readonly #onClaim: (claim: Claim) => void;
  #lastShut: Gate | undefined;
  /** To the job it looks like one that is not due, and so the work would never be done. */
  #brokenGate: string | undefined;
  #lastOutput = "";

  constructor(force: boolean, onClaim: (claim: Claim) => void) {
    this.#force = force;
    this.#onClaim = onClaim;
  }

  readonly answer: Answer = (tool, call) => {
    if (tool === "on_machine") return onMachine(call);
    if (tool === "send-error") {
      this.error = call.args[0] ?? "";
      return { status: 0 };
    }
    const reply = evry(call, this.#pass);
    if (reply.status === 1) this.#brokenGate = `evry ${call.args.join(" ")}`;
    return reply;
  };

  readonly #pass = (gate: Gate) => {
    const force = this.#force && !this.gates.has(gate.stamp);
    const passage = tryGate(gate, { force, announce: this.#onClaim });
    if (this.gates.size < KEPT_GATES) this.gates.set(gate.stamp, gate);
    this.#lastShut = passage.leftMs === undefined ? undefined : gate;
    this.opened ||= !this.#lastShut;
    return passage;
  };

  hear(bytes: Buffer): void {
    this.#lastOutput = (this.#lastOutput + bytes.subarray(-KEPT_OUTPUT).toString()).slice(-KEPT_OUTPUT);
  }

  /** A file that has a gate, and got through none, was merely not due. */
  isRun(file: Runnable): boolean {
    return this.opened || (this.gates.size === 0 && !file.gated);
  }

  judge(
    exit: Exit,
    path: string,
    file: Runnable,
    stopping: boolean,
  ): Pick<Run, "result" | "exit" | "reason"> {
    const status = exitStatus(exit);
    // At shutdown the system may signal a job before ctl does.
    if (exit.cause === "stopped" || (stopping && !exit.cause && status > 128))
      return { result: "interrupted", exit: status, reason: "was interrupted" };
    const saysTwo = exit.type === "exited" && status === NOT_DUE;
    // bash exits 2 for a syntax error too, and its message begins with the file.
    const isComplaint = (line: string) =>
      line.startsWith(`${path}: `) && (file.syntaxError || /syntax error|unexpected EOF/.test(line));
    const complaint = saysTwo && this.#lastOutput.split("\n").find(isComplaint);
    if (complaint)
      return { result: "failed", exit: status, reason: `failed at ${complaint.slice(path.length + 2)}` };
    if (this.#brokenGate)
      return { result: "failed", exit: status || 1, reason: `failed at \`${this.#brokenGate}\`` };
    const isGates = saysTwo && this.#lastShut && !file.outlived.includes(this.#lastShut.tag);
    return succeeded(exit) || isGates
      ? { result: "ok", exit: 0, reason: "succeeded" }
      : { result: "failed", exit: status, reason: describeExit(exit) };
  }
}
