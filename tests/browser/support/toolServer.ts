import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import type PocketBase from 'pocketbase';
import { addAgent } from './chat';
import { test as base } from './fixtures';
import { close, listen } from './network';

interface RpcRequest {
  id?: number | string;
  method: string;
  params: { name: string; arguments: object };
}

interface ToolResult {
  content: object[];
  isError?: boolean;
}

export const textResult = (text: string): ToolResult => ({ content: [{ type: 'text', text }] });

/** An MCP server over Streamable HTTP, with the tools `read` and `write`. */
export class ToolServer {
  url = '';
  /** Every call that has arrived. */
  readonly calls: { name: string; arguments: object }[] = [];
  /** Gives each call's result. */
  answer: (name: string) => ToolResult | Promise<ToolResult> = (name) => textResult(`The result of ${name}`);
  readonly #server = createServer((request, response) => {
    this.#handle(request, response).catch(() => response.destroy());
  });

  async start(): Promise<void> {
    this.url = await listen(this.#server);
  }

  stop(): Promise<void> {
    return close(this.#server);
  }

  /** Adds it as `files`, with `read` confirmed as read-only, and gives it to a new default agent. */
  async install(admin: PocketBase): Promise<void> {
    await admin
      .collection('tool_servers')
      .create({ slug: 'files', name: 'Files', url: this.url, readOnly: ['read'] });
    await addAgent(admin, 'Clerk', { tools: ['files'], default: true });
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const message = (await json(request)) as RpcRequest;
    if (message.id === undefined) return void response.writeHead(202).end();
    const result = await this.#resultOf(message);
    const outcome = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ jsonrpc: '2.0', id: message.id, ...outcome }));
  }

  async #resultOf({ method, params }: RpcRequest): Promise<object | undefined> {
    switch (method) {
      case 'initialize':
        return {
          protocolVersion: '2025-06-18',
          capabilities: { tools: {} },
          serverInfo: { name: 'files', version: '1' },
        };
      case 'ping':
        return {};
      case 'tools/list':
        return { tools: ['read', 'write'].map((name) => ({ name, inputSchema: { type: 'object' } })) };
      case 'tools/call':
        this.calls.push({ name: params.name, arguments: params.arguments });
        return this.answer(params.name);
    }
  }
}

/** The usual fixtures, and `tools`: a tool server that the default agent has. */
export const test = base.extend<{ tools: ToolServer }>({
  tools: [
    async ({ owner }, use) => {
      const tools = new ToolServer();
      await tools.start();
      await tools.install(owner);
      await use(tools);
      await tools.stop();
    },
    { auto: true },
  ],
});
