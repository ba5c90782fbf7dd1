import { expect } from '@playwright/test';
import type PocketBase from 'pocketbase';
import { ENTER, type WebDriver } from './webdriver';

export const COMPOSER = 'textarea[aria-label=Message]';
export const SEND = 'button[aria-label=Send]';
export const DRAFT_FILES = 'form [aria-label=Attachments] li';
export const PROMPTS = 'article[data-role=user][data-message] p';
export const REPLY_TEXTS = 'article[data-role=assistant] [data-text]';
export const UNSENT = 'article[aria-label="Unsent message"]';
export const OFFLINE_NOTICE = 'main > [role=status]';

/** The app in a browser's only tab. */
export class Tab {
  constructor(readonly driver: WebDriver) {}

  async openSignedIn(user: PocketBase, origin: string): Promise<void> {
    const { token, record } = user.authStore;
    await this.driver.goto(`${origin}/logo.svg`);
    await this.driver.evaluate(
      (login) => localStorage.setItem('pocketbase_auth', login),
      JSON.stringify({ token, record }),
    );
    await this.driver.goto(origin);
    await this.driver.evaluate(recordFaults);
  }

  async reload(): Promise<void> {
    await this.driver.reload();
    await this.driver.evaluate(recordFaults);
  }

  say(text: string): Promise<void> {
    return this.driver.type(COMPOSER, text + ENTER);
  }

  /** Adds files to an empty draft. Send is enabled once they have been stored. */
  async attach(...paths: string[]): Promise<void> {
    await this.driver.type('input[type=file]', paths.join('\n'));
    await this.expectTexts(DRAFT_FILES).toHaveLength(paths.length);
    await this.expectTexts(`${SEND}:enabled`).toHaveLength(1);
  }

  /** Asserts on the texts of all that match, as they are drawn, and waits until that holds. */
  expectTexts(selector: string) {
    const read = (selector: string) =>
      [...document.querySelectorAll<HTMLElement>(selector)].map((element) => element.innerText.trim());
    return expect.poll(() => this.driver.evaluate(read, selector), `the texts of ${selector}`);
  }

  /** Waits until the chat's finished replies are exactly these. */
  expectReplies(...texts: unknown[]): Promise<void> {
    return this.expectTexts('article[data-role=assistant][data-status=completed] [data-text]').toEqual(texts);
  }

  faults(): Promise<string> {
    return this.driver.evaluate(() => sessionStorage.getItem('faults') ?? '');
  }
}

/** Runs in the page. WebDriver reports no errors, so they are noted where they outlive a reload. */
function recordFaults() {
  const record = (fault: string) =>
    sessionStorage.setItem('faults', `${sessionStorage.getItem('faults') ?? ''}${fault}\n`);
  addEventListener('error', ({ message }) => {
    // Nothing has thrown: WebKit now and then says this of a size that it will report a frame later.
    if (!message.startsWith('ResizeObserver loop')) record(message);
  });
  addEventListener('unhandledrejection', (event) => record(String(event.reason)));
  addEventListener('securitypolicyviolation', (event) => record(`Blocked by ${event.violatedDirective}`));
  new MutationObserver(() => {
    for (const toast of document.querySelectorAll('.toast')) record(`Toast: ${toast.textContent}`);
  }).observe(document.body, { childList: true, subtree: true });
}
