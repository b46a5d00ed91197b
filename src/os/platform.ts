export const isLinux = process.platform === "linux" || process.platform === "android";

/** For the first use of an experimental part of Node. A flag would do too, but the user's app could inherit it. */
export function withoutWarnings<T>(action: () => T): T {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return action();
  } finally {
    process.emitWarning = emitWarning;
  }
}
