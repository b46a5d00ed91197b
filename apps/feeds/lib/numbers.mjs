import { Mistake } from "./words.mjs";

const LARGEST = 2 ** 31 - 1;

/**
 * A payload's field, an option or a variable. One that is missing or empty gives undefined.
 * @param {string} name @param {unknown} value
 */
export function wholeNumber(name, value) {
  const text = String(value ?? "").trim();
  if (text === "") return undefined;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= LARGEST) return Number(text);
  throw new Mistake(`${name} must be a whole number from 1 to ${LARGEST}, not ${JSON.stringify(value)}`);
}

/** @param {string} name */
export const setting = (name) => wholeNumber(name, process.env[name]);
