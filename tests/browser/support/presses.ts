import type { Page } from '@playwright/test';

/** What a tab had on screen at the moment when one of its buttons or keys asked for a reply. */
export type Press = { agent: string } & (
  | { kind: 'send'; text: string; lastMessage?: string; lastUnsent?: string; hasNewer: boolean }
  | { kind: 'edit'; text: string; message: string }
  | { kind: 'regenerate'; prompt: string }
);

/** Reads the page itself before the app hears of each press, so that nothing can change in between. */
export async function recordPresses(page: Page, presses: Press[]): Promise<void> {
  await page.exposeFunction('reportPress', (press: Press) => presses.push(press));
  await page.addInitScript(() => {
    const report: (press: Press) => void = Reflect.get(window, 'reportPress');
    const nameOf = (element: Element | null) => element?.ariaLabel ?? element?.textContent?.trim() ?? '';

    function read(target: Element, name: string) {
      const agent = nameOf(document.querySelector('[aria-label^="Agent: "]')).replace('Agent: ', '');
      const rows = [...document.querySelectorAll('article')];
      const row = target.closest('article')!;
      if (name === 'Regenerate') {
        report({ kind: 'regenerate', agent, prompt: rows[rows.indexOf(row) - 1].dataset.message! });
      } else if (name === 'Save and send') {
        report({
          kind: 'edit',
          agent,
          text: row.querySelector('textarea')!.value,
          message: row.dataset.message!,
        });
      } else if (name === 'Send' || name === 'Message') {
        const text = document.querySelector<HTMLTextAreaElement>('[data-composer]')!.value;
        const lastMessage = rows.at(-1)?.dataset.message;
        const lastUnsent = lastMessage ? undefined : rows.at(-1)?.querySelector('p')?.textContent;
        const hasNewer = document.body.textContent.includes('Show newer messages');
        if (text) report({ kind: 'send', agent, text, lastMessage, lastUnsent, hasNewer });
      }
    }

    function onpress(event: MouseEvent | KeyboardEvent) {
      const isFirstPress = 'key' in event ? event.key === 'Enter' : event.detail === 1;
      const target = (event.target as Element).closest('key' in event ? 'textarea' : 'button');
      if (isFirstPress && target) read(target, nameOf(target));
    }
    addEventListener('click', onpress, { capture: true });
    addEventListener('keydown', onpress, { capture: true });
  });
}
