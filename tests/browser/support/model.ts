import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { close, listen } from './network';

export interface ModelRequest {
  model: string;
  messages: {
    role: string;
    tool_calls?: object[];
    content: string | { type: string; text?: string; image_url?: { url: string } }[];
  }[];
  tools?: object[];
  authorization?: string;
}

/** A tool's name as the model sees it, and its arguments. */
/** Arguments that are a string are sent as they are. */
export type Call = [name: string, args: object | string];

export interface ReplyOptions {
  /** Send nothing until `release` or `finish`. */
  gated?: boolean;
  /** A pause before each word. */
  wordMs?: number;
  reasoning?: string;
  finishReason?: string;
  /** Refuse with this HTTP status, and the reply's text as the cause. */
  status?: number;
  /** End by calling these tools. */
  calls?: Call[];
  /** Further fields of the last delta, such as `images`. */
  delta?: object;
  /** Further fields of its chunk, beside `choices`. */
  chunk?: object;
}

/** A scripted reply. Its gate outlives connections, so a resumed reply stops where the first attempt would have. */
export class Reply extends EventEmitter {
  /** The calls that asked for this reply, continuations included. */
  readonly requests: ModelRequest[] = [];
  /** How many of them are still connected. */
  connections = 0;
  released: number;
  /** What the model says once it has the results of this one's calls. */
  next?: Reply;

  constructor(
    readonly text: string,
    readonly options: ReplyOptions = {},
  ) {
    super();
    this.released = options.gated ? 0 : Infinity;
  }

  /** Scripts the step after this one. */
  followWith(text: string, options?: ReplyOptions): Reply {
    return (this.next = new Reply(text, options));
  }

  /** Lets the text through as far as the end of `passage`. */
  release(passage: string): void {
    const start = this.text.indexOf(passage);
    if (start < 0) throw new Error(`The reply does not contain “${passage}”`);
    this.released = start + passage.length;
    this.emit('released');
  }

  finish(): void {
    this.released = Infinity;
    this.emit('released');
  }
}

/** Stands in for an OpenAI-compatible API. A prompt with no script gets "You said: <prompt>". */
export class StandInModel {
  /** The API base, ending in `/v1`. */
  url = '';
  models = ['stand-in', 'stand-in-large'];
  /** When set, calls without this key get 401. */
  key?: string;
  /** When false, calls that offer tools get 400. */
  takesTools = true;
  readonly requests: ModelRequest[] = [];
  readonly #scripts = new Map<string, Reply>();
  readonly #server = createServer((request, response) => {
    this.#handle(request, response).catch(() => response.destroy());
  });

  async start(): Promise<void> {
    this.url = `${await listen(this.#server)}/v1`;
  }

  stop(): Promise<void> {
    return close(this.#server);
  }

  /** Scripts the answer to exactly this prompt, replacing any earlier script for it. */
  script(prompt: string, text: string, options?: ReplyOptions): Reply {
    const reply = new Reply(text, options);
    this.#scripts.set(prompt, reply);
    return reply;
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { authorization } = request.headers;
    if (this.key && authorization !== `Bearer ${this.key}`) return refuse(response, 401, 'Incorrect API key');
    if (request.url?.startsWith('/v1/models')) {
      return answer(response, 200, {
        object: 'list',
        data: this.models.map((id) => ({ id, object: 'model' })),
      });
    }
    if (request.url !== '/v1/chat/completions') return refuse(response, 404, 'Not found');

    const call = { ...((await json(request)) as ModelRequest), authorization };
    if (call.tools && !this.takesTools) return refuse(response, 400, `${call.model} does not support tools`);
    const { prompt, written, steps } = readTurn(call);
    let reply = this.#scripts.get(prompt) ?? new Reply(`You said: ${prompt}`);
    for (let step = 0; step < steps; step++) reply = reply.next ?? new Reply('Done.');
    this.requests.push(call);
    reply.requests.push(call);
    if (reply.options.status) return refuse(response, reply.options.status, reply.text);
    await stream(response, reply, reply.text.startsWith(written) ? written.length : 0);
  }
}

/** Finds the prompt and the reply so far, whether the call continues it by prefill or by instruction. */
function readTurn(request: ModelRequest): { prompt: string; written: string; steps: number } {
  const messages = request.messages.filter((message) => !isOfToolStep(message, request));
  const texts = messages.map(({ content }) =>
    typeof content === 'string' ? content : content.map((part) => part.text ?? '').join(''),
  );
  const instructed =
    messages.at(-2)?.role === 'assistant' && /\bcontinue\b.*\bexactly\b/is.test(texts.at(-1) ?? '');
  if (instructed) texts.pop();
  const written = instructed || messages.at(-1)?.role === 'assistant' ? texts.pop() : '';
  const prompt = messages[texts.length - 1];
  const steps = request.messages
    .slice(request.messages.indexOf(prompt))
    .filter(({ tool_calls }) => tool_calls).length;
  return { prompt: withoutSources(texts.at(-1) ?? ''), written: written ?? '', steps };
}

/** The server puts the text of documents after what the user typed. */
const withoutSources = (prompt: string) => prompt.replace(/\n\n\[\d+\] <source .*/s, '');

/** A call, a result, or the message in which a result's pictures follow it. */
function isOfToolStep(message: ModelRequest['messages'][number], { messages }: ModelRequest): boolean {
  const followsResult = messages[messages.indexOf(message) - 1]?.role === 'tool';
  return !!message.tool_calls || message.role === 'tool' || (followsResult && Array.isArray(message.content));
}

async function stream(response: ServerResponse, reply: Reply, from: number): Promise<void> {
  const {
    reasoning,
    wordMs,
    calls,
    delta,
    chunk,
    finishReason = calls ? 'tool_calls' : 'stop',
  } = reply.options;
  const gone = new AbortController();
  reply.connections++;
  response.on('close', () => {
    reply.connections--;
    gone.abort();
  });
  const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  const sendDelta = (delta: object) => send({ choices: [{ index: 0, delta }] });

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  sendDelta({ role: 'assistant', reasoning_content: from === 0 ? reasoning : undefined });
  let sent = from;
  while (sent < reply.text.length || reply.released !== Infinity) {
    const word = /^\s*\S*/.exec(reply.text.slice(sent, reply.released))?.[0];
    if (!word) {
      await once(reply, 'released', { signal: gone.signal });
      continue;
    }
    if (wordMs) await sleep(wordMs, undefined, { signal: gone.signal });
    sendDelta({ content: word });
    sent += word.length;
  }
  const tool_calls = calls?.map(([name, args], index) => ({
    index,
    id: `call_${randomUUID()}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  send({ choices: [{ index: 0, delta: { tool_calls, ...delta }, finish_reason: finishReason }], ...chunk });
  send({
    choices: [],
    usage: { prompt_tokens: 10, completion_tokens: reply.text.slice(from).split(' ').length },
  });
  response.end('data: [DONE]\n\n');
}

function answer(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number, message: string): void {
  answer(response, status, { error: { message } });
}
