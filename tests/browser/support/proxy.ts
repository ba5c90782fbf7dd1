import { createServer, request as forward, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { close, listen } from './network';

/** A reverse proxy with the faults of real ones. It is faithful until one is switched on. */
export class FaultyProxy {
  url = '';
  /** Cut a response that has been silent for this long. */
  idleCutMs?: number;
  /** Pass nothing on until the whole response is there, so that a stream never arrives. */
  buffering = false;
  /** Pause before each server-sent event. */
  eventDelayMs?: number;
  /** Drop every new request, as a network that is down does. */
  refusing = false;
  /** Ask for HTTP basic authentication, as `user:password`. */
  login?: string;
  /** Leave this header out of requests. */
  droppedHeader?: string;
  /** Leave this header out of answers. */
  droppedAnswerHeader?: string;
  /** Serve only these paths, such as `/chat`, each from its server, and take the path off unless told to keep it. */
  readonly mounts = new Map<string, { target: string; keepsPath?: boolean }>();
  /** The requests that lay under none of the mounts. */
  readonly strays: string[] = [];
  /** `METHOD /path` of every request so far. */
  readonly requests: string[] = [];

  readonly #open = new Set<ServerResponse>();
  readonly #silenced = new WeakSet<ServerResponse>();
  readonly #sockets = new Set<Socket>();
  readonly #deadSockets = new Set<Socket>();
  #loseAnswerTo?: RegExp;
  readonly #server = createServer((request, response) => {
    this.#handle(request, response).catch(() => this.#silenced.has(response) || response.destroy());
  });

  constructor(private readonly target: string) {}

  async start(): Promise<void> {
    this.url = await listen(this.#server);
  }

  stop(): Promise<void> {
    return close(this.#server);
  }

  /** Breaks every connection. */
  cut(): void {
    this.#server.closeAllConnections();
  }

  /** The responses in progress go silent for ever and never close, like those of a phone that has slept. */
  blackHole(): void {
    for (const response of this.#open) this.#silenced.add(response);
  }

  /** As `blackHole`, and the idle connections that the browser would reuse are dead too. */
  blackHoleAll(): void {
    this.blackHole();
    for (const socket of this.#sockets) this.#deadSockets.add(socket);
  }

  /** The next request whose `METHOD /path` matches reaches the server, but its answer is lost. */
  loseAnswer(pattern: RegExp): void {
    this.#loseAnswerTo = pattern;
  }

  #upstreamAddress(path: string): string | undefined {
    if (!this.mounts.size) return this.target + path;
    for (const [prefix, { target, keepsPath }] of this.mounts) {
      if (`${path}/`.startsWith(`${prefix}/`)) return target + (keepsPath ? path : path.slice(prefix.length));
    }
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (this.refusing) throw new Error('refused');
    if (this.#deadSockets.has(request.socket)) return;
    this.#sockets.add(request.socket);
    const line = `${request.method} ${request.url}`;
    if (this.login && request.headers.authorization !== `Basic ${btoa(this.login)}`) {
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' }).end('Unauthorized');
    }
    const address = this.#upstreamAddress(request.url ?? '/');
    if (!address) {
      this.strays.push(line);
      return void response.writeHead(404).end('Not found');
    }
    const losing = this.#loseAnswerTo?.test(line);
    if (losing) this.#loseAnswerTo = undefined;
    this.requests.push(line);
    this.#open.add(response);

    if (this.droppedHeader) delete request.headers[this.droppedHeader];
    const upstream = forward(address, { method: request.method, headers: request.headers });
    response.on('close', () => {
      this.#open.delete(response);
      upstream.destroy();
    });
    if (this.idleCutMs) upstream.setTimeout(this.idleCutMs, () => response.destroy());
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      request.pipe(upstream.on('response', resolve).on('error', reject));
    });

    if (losing) {
      await buffer(answer);
      // Chromium quietly repeats a request whose connection closes before any answer, so the page would never know.
      response.writeHead(200, { 'content-length': 1000 }).write('{', () => response.destroy());
      return;
    }
    const body = this.buffering ? [await buffer(answer)] : answer;
    if (this.#silenced.has(response)) return;
    if (this.droppedAnswerHeader) delete answer.headers[this.droppedAnswerHeader];
    response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    const paced = this.eventDelayMs && answer.headers['content-type']?.startsWith('text/event-stream');
    for await (const chunk of body as AsyncIterable<Buffer>) {
      // Latin-1 maps bytes to characters one to one, so a character that spans two chunks survives.
      for (const piece of paced ? chunk.toString('latin1').split(/(?<=\n\n)/) : [chunk]) {
        if (paced) await sleep(this.eventDelayMs);
        if (!this.#silenced.has(response)) response.write(piece, 'latin1');
      }
    }
    if (!this.#silenced.has(response)) response.end();
  }
}
