// A request on a dead connection never fails by itself, so the client gives each one a deadline.

export const requestTimeout = 15_000;
/** Longer than the server waits for a model. */
const slowRequestTimeout = 15 * 60_000;
/** Bytes a millisecond that even a poor mobile link uploads. */
const slowUpload = 10;

/** How long a request may take, which grows with what it uploads. */
export function timeoutFor(body: unknown): number {
  return requestTimeout + Math.ceil(sizeOf(body) / slowUpload);
}

/** The options of a request that may rightly take minutes, such as one that waits for a model or a bucket. */
export function slowRequest() {
  return { signal: AbortSignal.timeout(slowRequestTimeout) };
}

function sizeOf(body: unknown): number {
  const parts = body instanceof FormData ? [...body.values()] : [JSON.stringify(body) ?? ''];
  return new Blob(parts).size;
}
