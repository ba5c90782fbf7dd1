import { defineConfig } from '@playwright/test';
import which from 'which';
import type { Engine } from './engines/browsers';
import { LAN_HOST } from './support/network';

// The shell does without a browser's own windows, which cost half a second for each test.
const onPath = ['chromium-headless-shell', 'chromium'].map((name) => which.sync(name, { nothrow: true }));

export default defineConfig<object, { engine: Engine }>({
  workers: 2,
  forbidOnly: !!process.env.CI,
  reporter: 'list',
  // Tests wait for conditions and never assert on speed, so deadlines only matter when something is broken.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  projects: [
    { name: 'app', testDir: 'specs' },
    { name: 'services', testDir: 'services' },
    { name: 'firefox', testDir: 'engines', use: { engine: 'firefox' } },
    { name: 'webkit', testDir: 'engines', use: { engine: 'webkit' } },
    { name: 'bench', testDir: 'bench' },
  ],
  use: {
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: process.env.CHATKEEP_TEST_CHROMIUM ?? onPath.find(Boolean) ?? undefined,
      args: ['--disable-gpu', '--no-proxy-server', `--host-resolver-rules=MAP ${LAN_HOST} 127.0.0.1`],
    },
  },
});
