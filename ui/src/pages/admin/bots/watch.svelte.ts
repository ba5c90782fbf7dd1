import type { BaseRecord, DateString } from '../../../lib/api';
import type { Messenger } from '../../../lib/messengers';
import { store } from '../../../sync';
import { useQuery, type Query } from '../../../sync/query.svelte';
import { Records } from '../../settings/records.svelte';

export interface Bot extends BaseRecord {
  service: Messenger;
  url: string;
  agent: string;
  /** Its agent was deleted, which is not the same as having chosen the default one. */
  agentDeleted: boolean;
  paused: boolean;
}

/** Someone whom a bot has heard from, or whom an admin has added. */
export interface Person extends BaseRecord {
  service: Messenger;
  externalId: string;
  name: string;
  allowed: boolean;
  /** The account that they have linked. */
  user: string;
}

export interface Status {
  service: Messenger;
  state: 'connecting' | 'connected' | 'failing' | 'paused';
  name: string;
  link: string;
  error: string;
  retryAt: DateString;
  deliveryError: string;
  missingScopes?: string[];
}

/** A bot whose agent is deleted, or has lost its provider, answers nobody until it is given another. */
export const lacksAgent = (bot: Bot) =>
  bot.agentDeleted ||
  (!!bot.agent && store.agents.length > 0 && !store.agents.some(({ id }) => id === bot.agent));

const pollInterval = 2000;

/** The bots' statuses and the people whom the user may see. Both change in another app, so they are polled. */
export class BotWatch {
  readonly people: Records<Person>;
  readonly #statuses: Query<{ items: Status[] }>;

  /** Polls while `needed`, until the component that makes it is gone. */
  constructor(needed: () => boolean) {
    const poll = () => (needed() ? pollInterval : undefined);
    this.people = new Records('bot_people', poll);
    this.#statuses = useQuery(() => '/api/chat/bots', poll);
  }

  get statuses(): Status[] {
    return this.#statuses.data?.items ?? [];
  }

  get failure(): string {
    return this.#statuses.error;
  }

  async reload(): Promise<void> {
    await Promise.all([this.#statuses.reload(), this.people.reload()]);
  }
}
