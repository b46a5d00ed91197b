/** Splits at each `separator` outside quotes, which stay. A quote that is never closed is plain text. */
export function splitOutsideQuotes(text: string, separator: string) {
  const parts: string[] = [];
  let start = 0;
  let loneQuote: string | undefined;
  for (let index = 0; index < text.length; index++) {
    const character = text[index]!;
    if (character === separator) {
      parts.push(text.slice(start, index).trim());
      start = index + 1;
    } else if (character === '"' || character === "'") {
      const close = text.indexOf(character, index + 1);
      if (close === -1) loneQuote = character;
      else index = close;
    }
  }
  parts.push(text.slice(start).trim());
  return { parts, loneQuote };
}

export const withoutDoubleQuotes = (text: string) => /^"([^"]*)"$/.exec(text)?.[1] ?? text;

/** The `ARGUMENTS` field. Double quotes around a whole item go, and single quotes stay. */
export const splitArguments = (field: string) =>
  splitOutsideQuotes(field, ",").parts.filter(Boolean).map(withoutDoubleQuotes);
