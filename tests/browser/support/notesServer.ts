import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

/** An MCP server that lists tools, and is its own authorization server, at which everyone is let in at once. */
export class NotesServer {
  /** The `Authorization` header that it wants, if any. A sign-in gets `Bearer granted`. */
  authorization = '';
  tools = [
    { name: 'find_note', description: 'Finds notes by their words.', annotations: { readOnlyHint: true } },
    { name: 'list_folders', description: 'Lists the folders.', annotations: { readOnlyHint: true } },
    { name: 'delete_note', description: 'Deletes a note for good.', annotations: {} },
  ];

  readonly #http = createServer((request, response) => void this.#serve(request, response));

  get #origin() {
    return `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}`;
  }

  get url() {
    return `${this.#origin}/mcp`;
  }

  async start() {
    await once(this.#http.listen(0, '127.0.0.1'), 'listening');
  }

  stop() {
    this.#http.close().closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const send = (body: object) =>
      response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url ?? '', this.#origin);
    if (pathname === '/register') return send({ client_id: 'client' });
    if (pathname === '/token') return send({ access_token: 'granted', token_type: 'Bearer' });
    if (pathname === '/authorize') {
      const back = `${searchParams.get('redirect_uri')}?code=code&state=${searchParams.get('state')}`;
      return response.writeHead(302, { Location: back }).end();
    }
    if (pathname !== '/mcp' || request.method !== 'POST') return response.writeHead(404).end();
    if ((request.headers.authorization ?? '') !== this.authorization) return response.writeHead(401).end();

    const { id, method } = (await json(request)) as { id?: number; method: string };
    const serverInfo = { name: 'stand-in', version: '1' };
    const result = {
      initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo },
      'tools/list': { tools: this.tools.map((tool) => ({ ...tool, inputSchema: { type: 'object' } })) },
    }[method];
    if (id === undefined) return response.writeHead(202).end();
    return send({
      jsonrpc: '2.0',
      id,
      ...(result ? { result } : { error: { code: -32601, message: method } }),
    });
  }
}
