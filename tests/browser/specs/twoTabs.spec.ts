// Random actions in two tabs of one chat. CHATKEEP_TEST_SEED and CHATKEEP_TEST_STEPS choose the run.
import type { Locator, Page } from '@playwright/test';
import type PocketBase from 'pocketbase';
import type { RecordModel } from 'pocketbase';
import { addAgent, button, composer, prompts, replies, seedChat, unsent } from '../support/chat';
import { expect, test } from '../support/fixtures';
import type { StandInModel } from '../support/model';
import { recordPresses, type Press } from '../support/presses';
import type { FaultyProxy } from '../support/proxy';
import { Random } from '../support/random';

const SEED = process.env.CHATKEEP_TEST_SEED ?? '1';
const STEPS = Number(process.env.CHATKEEP_TEST_STEPS ?? 60);
const AGENTS = ['stand-in', 'Poet', 'Critic'];
/** The other tab can take away what an action is about to press. The action is then given up. */
const briefly = { timeout: 1500 };

function ignoreGivenUp(error: Error) {
  if (!error.message.includes(`Timeout ${briefly.timeout}ms exceeded`)) throw error;
}

interface Turn {
  tab: Page;
  /** A text that no other turn has. */
  text: string;
  /** This turn's own, so that one that is given up does not shift the choices of the next. */
  random: Random;
  offline: Set<unknown>;
  owner: PocketBase;
  model: StandInModel;
  proxy: FaultyProxy;
}

const press = (target: Locator, { random }: Turn) =>
  target.click({ clickCount: random.pick([1, 2]), ...briefly });

async function pressAny(name: string, turn: Turn): Promise<boolean> {
  const buttons = await button(turn.tab, name).all();
  // The newest are likelier, or the branch would hardly grow.
  const target = turn.random.pick([...buttons, ...buttons.slice(-2), ...buttons.slice(-1)]);
  if (target) await press(target, turn);
  return !!target;
}

async function send(turn: Turn) {
  const { tab, text, random, model } = turn;
  model.script(text, `A slow answer to ${text}`, { wordMs: random.pick([0, 0, 150]) });
  await composer(tab).fill(text);
  await (random.below(3) ? press(button(tab, 'Send'), turn) : composer(tab).press('Enter'));
  // Tabs of one browser share their draft, and nobody types in the second before it has emptied.
  for (const sharing of tab.context().pages()) await expect(composer(sharing)).toHaveValue('');
}

async function edit(turn: Turn) {
  if (!(await pressAny('Edit', turn))) return;
  const editor = turn.tab.locator('.editor').last();
  await editor.getByRole('textbox').fill(turn.text, briefly);
  await press(button(editor.filter({ has: turn.tab.locator(':focus') }), 'Save and send'), turn);
}

const regenerate = (turn: Turn) => pressAny('Regenerate', turn);
const switchVersion = (turn: Turn) => pressAny('Previous version', turn);

async function changeAgent({ tab, random }: Turn) {
  await tab.getByRole('button', { name: /^Agent: / }).click();
  await tab.getByRole('menuitemradio', { name: random.pick(AGENTS) }).click();
}

async function loseAnswer(turn: Turn) {
  const [path, action] = turn.random.pick([
    [/^POST .*messages/, send],
    [/^POST .*messages/, edit],
    [/^POST .*tasks\/records/, regenerate],
    [/^PATCH/, changeAgent],
    [/^PATCH/, switchVersion],
  ] as const);
  turn.proxy.loseAnswer(path);
  await action(turn);
}

async function toggleNetwork({ tab, offline }: Turn) {
  const browser = tab.context();
  const wasOffline = offline.delete(browser);
  if (!wasOffline) offline.add(browser);
  await browser.setOffline(!wasOffline);
}

async function openSearchHit({ tab, random, offline, owner }: Turn) {
  if (offline.has(tab.context())) return;
  const { id } = random.pick(await owner.collection('messages').getFullList({ sort: 'created' }));
  await tab.goto(`${tab.url().split('?')[0]}?m=${id}`);
  await expect(tab.locator(`[data-message="${id}"]`).or(unsent(tab)).first()).toBeVisible();
}

const actions = [
  ...[send, send, send, send, edit, regenerate, switchVersion, switchVersion],
  ...[changeAgent, changeAgent, loseAnswer, loseAnswer, toggleNetwork, toggleNetwork, openSearchHit],
];

for (const where of ['one browser', 'two devices']) {
  test(`in two tabs of ${where}, what was on screen is what happens (seed ${SEED})`, async ({
    page,
    context,
    visit,
    otherDevice,
    owner,
    model,
    faultyProxy: proxy,
  }) => {
    test.setTimeout(120_000 + STEPS * 2000);
    for (const name of AGENTS.slice(1)) await addAgent(owner, name);
    const path = `/c/${await seedChat(owner, {}, 'Hello')}`;
    await visit(path, { origin: proxy.url });
    const tabs = [
      page,
      where === 'one browser' ? await context.newPage() : await otherDevice(path, { origin: proxy.url }),
    ];
    const presses: Press[] = [];
    for (const tab of tabs) {
      await recordPresses(tab, presses);
      await tab.emulateMedia({ reducedMotion: 'reduce' });
      await tab.goto(proxy.url + path);
      await expect(replies(tab)).toHaveCount(1);
    }

    const offline = new Set();
    for (let step = 1; step <= STEPS; step++) {
      const random = new Random(`${SEED} ${where} ${step}`);
      const [action, tab] = [random.pick(actions), random.pick(tabs)];
      const turn = { tab, text: `Step ${step}`, random, offline, owner, model, proxy };
      await tab.bringToFront();
      await test.step(`${turn.text}: ${action.name} in tab ${tabs.indexOf(tab) + 1}`, () =>
        action(turn).catch(ignoreGivenUp));
    }

    for (const tab of tabs) await tab.context().setOffline(false);
    for (const tab of tabs) await expect(unsent(tab)).toHaveCount(0);
    await expect
      .poll(() => owner.collection('tasks').getFullList({ filter: 'status != "completed"' }))
      .toEqual([]);
    test.info().annotations.push({ type: 'presses', description: String(presses.length) });
    expect(presses.length).toBeGreaterThan(STEPS / 6);
    expectAsPressed(presses, await owner.collection('messages').getFullList());

    for (const tab of tabs) await tab.goto(proxy.url + path);
    await expect(prompts(tabs[0]).last()).toBeVisible();
    await expect(prompts(tabs[1]).last()).toHaveText((await prompts(tabs[0]).last().textContent())!);
  });
}

function expectAsPressed(presses: Press[], messages: RecordModel[]) {
  const byId = (id?: string) => messages.find((message) => message.id === id);
  const byText = (text?: string) => messages.find((message) => message.content === text);
  const ancestors = (id: string): string[] => (id ? [id, ...ancestors(byId(id)!.parent)] : []);

  const written = presses.filter((press) => press.kind !== 'regenerate');
  const stored = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
  expect(stored.sort(), 'each message is stored once').toEqual(
    ['Hello', ...written.map(({ text }) => text)].sort(),
  );

  for (const press of written) {
    const { parent, task } = byText(press.text)!;
    const about = JSON.stringify(press);
    expect(byId(task)?.model, about).toBe(press.agent);
    if (press.kind === 'edit') expect(parent, about).toBe(byId(press.message)!.parent);
    else if (press.lastUnsent) expect(parent, about).toBe(byText(press.lastUnsent)!.task);
    else if (press.hasNewer) expect(ancestors(parent), about).toContain(press.lastMessage);
    else expect(parent, about).toBe(press.lastMessage);
  }

  // Offline, a Regenerate starts nothing. But no reply may be without a press of its own.
  const unused = presses.flatMap((press) =>
    press.kind === 'regenerate' ? `${press.prompt} ${press.agent}` : [],
  );
  for (const { id, role, parent, model } of messages) {
    if (role !== 'assistant' || byId(parent)!.task === id) continue;
    expect(unused, 'a regenerated reply').toContain(`${parent} ${model}`);
    unused.splice(unused.indexOf(`${parent} ${model}`), 1);
  }
}
