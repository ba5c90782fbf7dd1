// The shop's own server. It has a tool for the agent, and hears of what happens in chats.
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { Webhook } from 'standardwebhooks';

interface ChatUser {
  id: string;
  externalId: string;
}

export interface ChatEvent {
  type: string;
  data: { session: string; user: ChatUser; status?: string; rating?: number };
}

const orders = [
  { customer: 'ada', item: 'Teapot', status: 'shipped, and due on Friday' },
  { customer: 'bob', item: 'Umbrella', status: 'waiting for payment' },
];

/** The tool takes no customer as an argument, so no prompt can make the model ask for someone else's orders. */
function tools(): McpServer {
  const server = new McpServer({ name: 'shop', version: '1.0.0' });
  server.registerTool(
    'my_orders',
    { description: 'Lists the orders of the customer in this chat' },
    (call) => {
      const user = call.mcpReq._meta?.['chatkeep/user'] as ChatUser | undefined;
      const theirs = orders.filter(({ customer }) => customer === user?.externalId);
      return { content: [{ type: 'text', text: JSON.stringify(theirs) }] };
    },
  );
  return server;
}

export function createShop(
  toolKey: string,
  webhookSecret: string,
  onEvent: (event: ChatEvent) => void,
): Server {
  const serveTools = toNodeHandler(createMcpHandler(tools));
  const seen = new Set<string>(); // a delivery can come twice; a real shop keeps these in its database

  async function receive(request: IncomingMessage) {
    const headers = request.headers as Record<string, string>;
    const event = new Webhook(webhookSecret).verify(await text(request), headers) as ChatEvent;
    if (!seen.has(headers['webhook-id'])) onEvent(event);
    seen.add(headers['webhook-id']);
  }

  return createServer((request, response) => {
    if (request.url === '/webhook') {
      receive(request).then(
        () => response.writeHead(204).end(),
        () => response.writeHead(400).end(),
      );
    } else if (request.headers.authorization === `Bearer ${toolKey}`) {
      // Only Chatkeep has this key, and that is why the tool can believe what it says of the user.
      void serveTools(request, response);
    } else {
      response.writeHead(401).end();
    }
  });
}
