/** Local time, as `2027-01-05 14:03:09.123000`. */
export function localTime(at = new Date()): string {
  return `${new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, -1).replace("T", " ")}000`;
}

/** What begins a line of a task's log. */
export const linePrefix = (level: string) => `${level} - ${localTime()} - `;
