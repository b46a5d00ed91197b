// The lines of the log view. They are appended to the DOM by hand, as comparing thousands for each would be slow.
import type { LogUpdate } from "../line-buffer.ts";

const MAX_LINES = 3000;
const CTL_NOTE = /^\d{4}-\d\d-\d\dT[\d:.]+Z ctl: /;

function element(className: string, ...content: (Node | string)[]): HTMLElement {
  const div = Object.assign(document.createElement("div"), { className });
  div.append(...content);
  return div;
}

export class LogLines {
  readonly #view: HTMLElement;
  readonly #pattern: RegExp | undefined;
  readonly #partial = element("line");
  /** What has come while the reader was not following. A number stands for that many skipped lines. */
  #held: (string | number)[] = [];
  #heldPartial = "";

  constructor(view: HTMLElement, filter: string) {
    this.#view = view;
    this.#pattern = filter ? new RegExp(`(${RegExp.escape(filter)})`, "i") : undefined;
    view.replaceChildren(this.#partial);
  }

  hold({ skipped, lines, partial }: LogUpdate): void {
    this.#held.push(...(skipped > 0 ? [skipped] : []), ...lines);
    this.#heldPartial = partial;
    if (this.#held.length <= MAX_LINES) return;
    const dropped = this.#held.splice(0, this.#held.length - MAX_LINES + 1);
    this.#held.unshift(dropped.reduce<number>((sum, each) => sum + (typeof each === "number" ? each : 1), 0));
  }

  /** Shows what is held, and scrolls to it. */
  release(): void {
    this.#partial.before(...this.#held.splice(0).map((each) => this.#draw(each)));
    this.#partial.replaceChildren(...this.#marked(this.#heldPartial));
    for (let extra = this.#view.childElementCount - MAX_LINES; extra > 0; extra--)
      this.#view.firstChild!.remove();
    this.#view.scrollTop = this.#view.scrollHeight;
  }

  #draw(line: string | number): HTMLElement {
    if (typeof line === "number") return element("line skipped", `Lines skipped: ${line.toLocaleString()}`);
    return element(CTL_NOTE.test(line) ? "line note" : "line", ...this.#marked(line || " "));
  }

  #marked(line: string): (Node | string)[] {
    const mark = (textContent: string) => Object.assign(document.createElement("mark"), { textContent });
    const parts = this.#pattern ? line.split(this.#pattern) : [line];
    return parts.map((part, index) => (index % 2 ? mark(part) : part)).filter(Boolean);
  }
}
