import { readFile } from 'node:fs/promises';
import type { Locator } from '@playwright/test';

/** Presses a button, and gives the file that the browser then saves. */
export async function downloadBy(button: Locator): Promise<{ name: string; text: string }> {
  const [download] = await Promise.all([button.page().waitForEvent('download'), button.press('Enter')]);
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), 'utf8') };
}
