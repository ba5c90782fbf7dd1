import { toast } from '../components/toast.svelte';
import { pb, type ChangeEvent, type DateString, type ReplyEvent } from '../lib/api';
import { t } from '../lib/i18n';
import { withWatcher } from '../notify';
import { Cache } from './cache';
import { Connection } from './connection';
import { Conversation, type ConversationOptions } from './conversation.svelte';
import { deliver } from './deliver';
import { Drafts } from './drafts.svelte';
import { Loader, type Place } from './loader.svelte';
import { notesOf } from './messageNotes';
import { Outbox, type Entry } from './outbox.svelte';
import { titleOf } from './records';
import { Replies } from './replies.svelte';
import { abortReads, refreshLogin } from './requests';
import { userStore } from './storage';
import { Store } from './store.svelte';

const changesTopic = 'chat/me';
const everyonesTopic = 'chat/all';
const pollInterval = 2000;
/** How long the first screen waits for the server before it shows the offline copy. */
const cacheDelay = 600;
const prefetchDelay = 3000;
const loginRefreshInterval = 6 * 3600_000;
/** When more chats change between two ticks, as in an import, reading the list again costs less than drawing each. */
const maxChatChanges = 20;

interface Watcher {
  /** For admins: follow everyone's chats. */
  all: boolean;
  onChange?: () => void;
}

/** Keeps one signed-in user's view of the server current, through whatever the network does. */
export class Engine {
  readonly store = new Store();
  readonly cache: Cache;
  readonly drafts: Drafts;
  readonly loader: Loader;
  readonly outbox: Outbox;
  readonly replies = new Replies({
    onTopicsChanged: () => this.#connection.topicsChanged(),
    onStall: () => this.#connection.wake(),
    onCalls: (id, calls) =>
      this.#conversations.forEach((conversation) => conversation.updateCalls(id, calls)),
    onEnd: (id, known) => this.#conversations.forEach((conversation) => conversation.settle(id, known)),
  });

  readonly #user: string;
  /** For each chat, the server's date of this tab's last message or regeneration in it. */
  readonly #ownWrites = new Map<string, DateString>();
  readonly #conversations = new Set<Conversation>();
  readonly #watchers = new Set<Watcher>();
  readonly #connection: Connection;
  readonly #timers: number[];
  /** The workspaces that new chats went to because their own was deleted, until the user has been told. */
  readonly #fallbackWorkspaces = new Set<string>();
  #cacheDue = false;
  #loginDue = 0;
  #chatChanges = 0;

  constructor(user: string, place: Place) {
    this.#user = user;
    this.drafts = new Drafts(user);
    this.cache = new Cache(user);
    this.loader = new Loader(user, this.store, place);
    this.outbox = new Outbox(userStore(user, 'outbox'), (entry) => this.#deliver(entry));
    this.#catchUp();
    this.#connection = new Connection({
      topics: () => [
        changesTopic,
        ...([...this.#watchers].some(({ all }) => all) ? [everyonesTopic] : []),
        ...this.replies.topics,
      ],
      onEvent: (topic, event) => this.#receive(topic, event),
      onLive: () => this.#catchUp(),
      onTick: (afterPause) => this.#tick(afterPause),
      onWake: () => {
        abortReads();
        this.#catchUp();
        this.replies.poll(false);
      },
    });
    this.#timers = [
      window.setTimeout(() => this.#showCached(), cacheDelay),
      window.setTimeout(() => this.cache.prefetch(this.store.chats), prefetchDelay),
    ];
  }

  /** Loads the shared state again: call it after changing workspaces or agents. */
  async refresh() {
    await this.loader.load();
    this.#cacheDue = true;
  }

  /** Takes a change, from the stream or from the answer to this tab's own write. */
  apply(change: ChangeEvent) {
    if (change.action === 'heartbeat') return;
    if (change.action === 'resync') return this.#catchUp();
    this.loader.apply(change);
    for (const conversation of this.#conversations) conversation.apply(change);
    this.#cacheDue = true;
  }

  /** A live view of a chat. Pair each call with `close`. */
  open(id: string, options: ConversationOptions = {}): Conversation {
    const plain = !options.around && !options.tools;
    const conversation = new Conversation(id, options, notesOf(this.#user, id), (page) => {
      if (!options.tools && page.session.owner === this.#user) this.cache.saveTranscript(page);
    });
    this.#conversations.add(conversation);
    const booted = this.loader.takeTranscript(id);
    if (plain && booted) {
      conversation.show(booted);
    } else if (!this.outbox.start(id)) {
      conversation.invalidate();
      if (plain) this.cache.transcript(id).then((copy) => copy && conversation.showCached(copy));
    }
    return conversation;
  }

  close(conversation: Conversation) {
    this.#conversations.delete(conversation);
  }

  /** The open views of a chat. */
  showing(chat: string): Conversation[] {
    return [...this.#conversations].filter(({ id }) => id === chat);
  }

  noteOwnWrite(chat: string, at: DateString) {
    this.#ownWrites.set(chat, at);
  }

  /** The server's date up to which this tab knows how a chat has been used. Unset if it has not seen the chat. */
  seenAt(chat: string): DateString | undefined {
    const copies = [this.store.sessions.find(({ id }) => id === chat), this.showing(chat)[0]?.session];
    const dates = [...copies.map((session) => session?.updated), this.#ownWrites.get(chat)];
    return dates.filter(Boolean).sort().at(-1);
  }

  /** Tells of changes, and of heartbeats, which stand in for ratings. Gives the function that stops it. */
  watch(watcher: Watcher): () => void {
    const changed = () => watcher.all && this.#connection.topicsChanged();
    this.#watchers.add(watcher);
    changed();
    return () => {
      this.#watchers.delete(watcher);
      changed();
    };
  }

  discardDrafts(chat: string) {
    for (const notes of Object.values(notesOf(this.#user, chat))) notes.discard();
    return this.drafts.of(chat).discard();
  }

  /** Drafts and unsent messages stay for the user's return. Copies of their chats do not. */
  async signOut() {
    await this.cache.erase();
    pb.authStore.clear();
  }

  stop() {
    // The server has ended the login, as when the user signs out everywhere or is suspended.
    if (!pb.authStore.token) void this.cache.erase();
    this.#timers.forEach(clearTimeout);
    this.#connection.close();
    this.drafts.close();
    abortReads();
  }

  #receive(topic: string, event: unknown) {
    if (topic !== changesTopic && topic !== everyonesTopic)
      return this.replies.receive(topic, event as ReplyEvent);
    const change = event as ChangeEvent;
    // Other people's chats belong in open transcripts, but not in the sidebar.
    const mine = topic === changesTopic;
    const isChat = 'record' in change && change.collection === 'sessions';
    const flooded = mine && isChat && ++this.#chatChanges > maxChatChanges;
    if ((mine && !flooded) || change.action === 'resync') this.apply(change);
    else for (const conversation of this.#conversations) conversation.apply(change);
    for (const { onChange } of this.#watchers) onChange?.();
  }

  #catchUp() {
    for (const { onChange } of this.#watchers) onChange?.();
    this.refresh().catch(() => this.#showCached());
    for (const conversation of this.#conversations) conversation.invalidate();
    this.outbox.flush();
    // An installed app is not reloaded for weeks, and its login must not run out meanwhile.
    if (Date.now() < this.#loginDue) return;
    this.#loginDue = Date.now() + loginRefreshInterval;
    refreshLogin().catch(() => (this.#loginDue = 0));
  }

  #tick(afterPause: boolean) {
    if (this.outbox.entries.length) this.outbox.flush();
    if (this.#cacheDue && this.store.snapshot) this.cache.saveSnapshot(this.store.snapshot);
    this.#cacheDue = false;
    if (this.#chatChanges > maxChatChanges) this.refresh().catch(() => this.#showCached());
    this.#chatChanges = 0;
    if (document.hidden) return;

    this.#reportLapsed();
    this.#reportFallbackWorkspaces();
    const { live } = this.#connection;
    if (afterPause) this.replies.pollAfterPause(live);
    else this.replies.poll(live);
    if ((!live || this.loader.offline) && Date.now() - this.loader.idleSince > pollInterval) this.#catchUp();
    for (const conversation of this.#conversations) if (conversation.stale) conversation.invalidate();
  }

  #reportLapsed() {
    for (const entry of this.outbox.lapsed) {
      const what =
        entry.kind === 'delete'
          ? t('“{title}” was not deleted.', { title: titleOf(entry) })
          : t('Tools were not switched.');
      toast(`${what} ${entry.problem}`);
      this.outbox.remove(entry.id).catch(console.warn);
    }
  }

  #reportFallbackWorkspaces() {
    for (const id of this.#fallbackWorkspaces) {
      const name = this.store.workspaces.find((workspace) => workspace.id === id)?.name;
      toast(
        name
          ? t('Your new chat is in “{name}”, because its own was deleted.', { name })
          : t('Your new chat is in your first workspace, because its own was deleted.'),
      );
    }
    this.#fallbackWorkspaces.clear();
  }

  async #showCached() {
    const snapshot = this.store.workspace ? undefined : await this.cache.snapshot();
    if (snapshot && !this.store.workspace) this.store.load(snapshot);
  }

  async #deliver(entry: Entry) {
    const change = await deliver(entry, this.#user, () => this.#catchUp());
    this.apply(change);
    if (change.action === 'create') this.noteOwnWrite(entry.session, change.record.created);
    if (change.action === 'create' && change.collection === 'messages' && change.record.task) {
      withWatcher((watcher) => watcher.watch(change.record.task, entry.session));
    }
    if (entry.kind === 'start' && change.action === 'create' && change.collection === 'sessions') {
      const { workspace } = change.record;
      if (entry.workspace && entry.workspace !== workspace) this.#fallbackWorkspaces.add(workspace);
    }
    if (entry.kind === 'delete') return this.discardDrafts(entry.session);
    // The entry stands in for the message on screen, so it stays until the transcript has the real one.
    await Promise.all(this.showing(entry.session).map((conversation) => conversation.refresh()));
  }
}
