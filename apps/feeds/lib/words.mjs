const MAX_TEXT_LENGTH = 2000;

/** A wrong call or setting, as opposed to work that failed. */
export class Mistake extends Error {}

/** One line, with nothing that a terminal would obey or PostgreSQL refuse. @param {string | undefined} text */
export const plain = (text) =>
  text
    ?.replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .slice(0, MAX_TEXT_LENGTH) || null;

/** A refused connection to a name with several addresses has only a code. @param {unknown} error */
export function reasonOf(error) {
  const { message, code } = /** @type {NodeJS.ErrnoException} */ (error);
  return message || code;
}
