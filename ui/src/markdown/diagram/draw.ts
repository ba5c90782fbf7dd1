import type { Drawing, Order } from './drawing';

/** It includes the download of Mermaid, on a slow link. */
const TIME_LIMIT_MS = 30_000;
const MAX_KEPT = 30;

/** The latest drawings, so that a chat which is opened again has its diagrams at once. */
const kept = new Map<string, Drawing>();
let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Draws one diagram at a time, so that each has the whole time limit. It gives nothing once `signal` has aborted. */
export async function draw(order: Order, signal?: AbortSignal): Promise<Drawing | undefined> {
  const key = JSON.stringify(order);
  const drawing =
    kept.get(key) ?? (await inTurn(() => (signal?.aborted ? undefined : drawAndKeep(order, key))));
  return signal?.aborted ? undefined : drawing;
}

function inTurn<Result>(job: () => Result): Promise<Awaited<Result>> {
  const done = queue.then(job) as Promise<Awaited<Result>>;
  queue = done;
  return done;
}

async function drawAndKeep(order: Order, key: string): Promise<Drawing> {
  const drawing = await askWorker(order);
  if ('failure' in drawing && ['tooSlow', 'notLoaded'].includes(drawing.failure)) {
    // A worker remembers a module that failed to load, so the next try needs a new one.
    worker?.terminate();
    worker = undefined;
    return drawing;
  }
  kept.set(key, drawing);
  if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value!);
  return drawing;
}

function askWorker(order: Order): Promise<Drawing> {
  const asked = (worker ??= new Worker(new URL('./mermaid.worker.ts', import.meta.url), { type: 'module' }));
  return new Promise((resolve) => {
    setTimeout(resolve, TIME_LIMIT_MS, { failure: 'tooSlow' });
    asked.onmessage = ({ data }: MessageEvent<Drawing>) => resolve(data);
    asked.onerror = (event) => {
      event.preventDefault();
      resolve({ failure: 'notLoaded' });
    };
    asked.postMessage(order);
  });
}
