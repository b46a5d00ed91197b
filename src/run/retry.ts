/** The wait before retry number `retry`, counted from 1: `firstMs`, doubling up to `capMs`. */
export const retryDelay = (retry: number, firstMs: number, capMs: number) =>
  Math.min(firstMs * 2 ** Math.min(retry - 1, 64), capMs);
