import which from 'which';

export type Engine = 'firefox' | 'webkit';

interface Browser {
  /** The WebDriver server, which takes `--port`. */
  driver: string;
  env?: NodeJS.ProcessEnv;
  capabilities: object;
}

// geckodriver switches off updates, telemetry and the first-run pages. These are the other reasons to go online.
const FIREFOX_OFFLINE_PREFS = {
  'app.normandy.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.region.network.url': '',
  'browser.safebrowsing.update.enabled': false,
  'dom.push.connection.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disablePrefetch': true,
  'network.proxy.allow_bypass': false,
  'network.proxy.failover_direct': false,
  'network.trr.mode': 5,
  // Firefox takes this address to mean that there are no remote settings, but only with the variable below.
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
};

export const BROWSERS: Record<Engine, Browser> = {
  firefox: {
    driver: 'geckodriver',
    // Mozilla's switch for test runs, with which Firefox opens no connection beyond this computer.
    env: { MOZ_DISABLE_NONLOCAL_CONNECTIONS: '1' },
    capabilities: {
      'moz:firefoxOptions': {
        binary: which.sync('firefox-esr', { nothrow: true }) ?? undefined,
        args: ['-headless'],
        prefs: FIREFOX_OFFLINE_PREFS,
      },
    },
  },
  // The driver finds WebKitGTK's MiniBrowser itself. It has no headless mode, so the npm script provides a display.
  webkit: { driver: 'WebKitWebDriver', capabilities: {} },
};
