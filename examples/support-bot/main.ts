// A shop's support bot: a customer asks as a visitor, a tool knows who they are, and a webhook reports back.
// Start Chatkeep with a model that calls tools and with CHATKEEP_OUTBOUND_ALLOW=127.0.0.1/32. Then, as an admin:
//   EMAIL=you@example.com PASSWORD=... npm run --silent support-bot ada 'Where is my order?'
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { AddressInfo } from 'node:net';
import PocketBase from 'pocketbase';
import type { Agent, Message } from '../../ui/src/lib/api/types';
import { createShop } from './shop';

const { CHATKEEP_URL = 'http://127.0.0.1:8090', EMAIL = '', PASSWORD = '' } = process.env;
const [customer = 'ada', question = 'Where is my order?'] = process.argv.slice(2);

const toolKey = randomBytes(32).toString('hex');
const secret = `whsec_${randomBytes(32).toString('base64')}`;
const events = new EventEmitter();
const shop = createShop(toolKey, secret, ({ type, data }) => {
  console.log(`Webhook: ${type} for ${data.user.externalId}: ${data.status ?? data.rating}`);
  events.emit(`${type} ${data.session}`);
});
await once(shop.listen(0, '127.0.0.1'), 'listening');
const shopURL = `http://127.0.0.1:${(shop.address() as AddressInfo).port}`;

const admin = new PocketBase(CHATKEEP_URL);
const added: string[] = [];

/** Remembers what it adds, so that the example leaves nothing behind but its chat. */
async function add<T extends { id: string }>(path: string, body: object): Promise<T> {
  const created = await admin.send<T>(path, { method: 'POST', body });
  added.push(`${path}/${created.id}`);
  return created;
}

/** Done once, and as well under Settings: a tool server, an agent that has it, a webhook and a key. */
async function setUp(): Promise<string> {
  await admin.collection('users').authWithPassword(EMAIL, PASSWORD);
  await add('/api/collections/tool_servers/records', {
    name: 'Shop',
    slug: 'shop',
    url: `${shopURL}/mcp`,
    headers: { Authorization: `Bearer ${toolKey}` },
    readOnly: ['my_orders'], // so that it runs without asking
  });
  const { provider, model } = await admin.collection<Agent>('agents').getFirstListItem('default = true');
  const agent = await add('/api/collections/agents/records', {
    name: 'Shop support',
    instructions: 'You help the customers of a shop. Look up their orders before you answer.',
    tools: ['shop'],
    provider,
    model,
  });
  await add('/api/collections/webhooks/records', {
    url: `${shopURL}/webhook`,
    events: ['reply.finished', 'feedback.created'],
    secret,
  });
  const limits = { name: 'Shop', agents: [agent.id], visitors: true };
  return (await add<{ id: string; key: string }>('/api/chat/keys', limits)).key;
}

/** On the shop's server, for a customer who has signed in there. The key never reaches a browser. */
function visitorLogin(key: string) {
  return new PocketBase(CHATKEEP_URL).send('/api/chat/visitors', {
    method: 'POST',
    headers: { Authorization: `Bearer ${key}` },
    body: { externalId: customer },
  });
}

try {
  const { token, record } = await visitorLogin(await setUp());

  // In the customer's browser. A page would show the reply as it grows, as pocketbase.ts does.
  const visitor = new PocketBase(CHATKEEP_URL);
  visitor.authStore.save(token, record);
  const { id: session } = await visitor.collection('sessions').create();
  const finished = once(events, `reply.finished ${session}`);
  const rated = once(events, `feedback.created ${session}`);

  const { task } = await visitor.collection<Message>('messages').create({ session, content: question });
  await finished;
  const reply = await visitor.collection<Message>('messages').getOne(task);
  console.log(`Reply: ${reply.content || reply.error}`);

  await visitor.collection('feedback').create({ message: task, rating: 1 });
  await rated;
} finally {
  for (const path of added.reverse()) await admin.send(path, { method: 'DELETE' });
  shop.close().closeAllConnections();
}
