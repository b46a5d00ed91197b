import type { ContentfulStatusCode } from "hono/utils/http-status";
import { Problem } from "../errors.ts";

/** A `Problem` that knows its HTTP status. */
export class Refusal extends Problem {
  readonly status: ContentfulStatusCode;
  /** The part of the request that is at fault, in a 400. */
  readonly field: string | undefined;

  constructor(status: ContentfulStatusCode, where: string, wrong: string, fix: string) {
    super(where, wrong, fix);
    this.status = status;
    this.field = status === 400 ? where : undefined;
  }

  /** Gives a status to what the command line would have printed. */
  static from({ message }: { message: string }, status: ContentfulStatusCode, field = ""): Refusal {
    return Object.assign(new Refusal(status, field, "", ""), { message });
  }
}
