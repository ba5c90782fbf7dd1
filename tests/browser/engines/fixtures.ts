import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from '../support/fixtures';
import { close, freeAddress, listen } from '../support/network';
import { Program } from '../support/program';
import { BROWSERS, type Engine } from './browsers';
import { Tab } from './tab';
import { WebDriver } from './webdriver';

export { expect };

interface WorkerFixtures {
  /** Each project names its own. */
  engine: Engine;
  /** `host:port` of a proxy that forwards nothing. The browser is given it for every address but loopback. */
  blockingProxy: string;
  /** One browser for all the tests. Each has a server at an address of its own, so they share no storage. */
  driver: WebDriver;
}

export const test = base.extend<{ tab: Tab }, WorkerFixtures>({
  engine: ['firefox', { option: true, scope: 'worker' }],

  blockingProxy: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const proxy = createServer((_, response) => response.writeHead(403).end());
      await use(new URL(await listen(proxy)).host);
      await close(proxy);
    },
    { scope: 'worker' },
  ],

  driver: [
    async ({ engine, blockingProxy }, use) => {
      const { driver: command, env, capabilities } = BROWSERS[engine];
      const url = await freeAddress();
      const home = await mkdtemp(join(tmpdir(), `chatkeep-${engine}-`));
      const program = new Program(command, [`--port=${new URL(url).port}`], `${url}/status`, {
        ...process.env,
        ...env,
        HOME: home,
      });
      await program.start();
      try {
        const proxy = {
          proxyType: 'manual',
          httpProxy: blockingProxy,
          sslProxy: blockingProxy,
          noProxy: ['127.0.0.1'],
        };
        const driver = await WebDriver.start(url, { ...capabilities, proxy });
        await driver.resize(1280, 800);
        await use(driver);
        await driver.quit();
      } finally {
        await program.kill('SIGTERM');
        await rm(home, { recursive: true, maxRetries: 5 });
      }
    },
    { scope: 'worker' },
  ],

  // Whatever a test is about, an uncaught error, a breach of the content security policy or a toast fails it.
  tab: async ({ driver, owner, faultyProxy }, use, testInfo) => {
    const tab = new Tab(driver);
    await tab.openSignedIn(owner, faultyProxy.url);
    await use(tab);
    await writeFile(testInfo.outputPath('end.png'), await driver.screenshot());
    const faults = await tab.faults();
    await driver.goto('about:blank');
    expect(faults).toBe('');
  },
});
