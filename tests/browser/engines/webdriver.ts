const ELEMENT_KEY = 'element-6066-11e4-a52e-4f735466cecf';
export const ENTER = '\uE007';

/** The few commands of W3C WebDriver that these tests need. Elements are named by CSS selectors. */
export class WebDriver {
  private constructor(private readonly sessionUrl: string) {}

  /** Has the driver at `url` open a browser. */
  static async start(url: string, capabilities: object): Promise<WebDriver> {
    const { sessionId } = await send<{ sessionId: string }>('POST', `${url}/session`, {
      // A command on an element waits for it this long.
      capabilities: { alwaysMatch: { ...capabilities, timeouts: { implicit: 30_000 } } },
    });
    return new WebDriver(`${url}/session/${sessionId}`);
  }

  async quit(): Promise<void> {
    await send('DELETE', this.sessionUrl);
  }

  async resize(width: number, height: number): Promise<void> {
    await this.#post('/window/rect', { width, height });
  }

  async goto(url: string): Promise<void> {
    await this.#post('/url', { url });
  }

  /** Opens the same address again. Firefox's Refresh command is a forced reload, which skips the service worker. */
  async reload(): Promise<void> {
    await this.goto(await send('GET', `${this.sessionUrl}/url`));
  }

  /** Runs a function in the page. It sees only its arguments, which travel as JSON, as its result does. */
  evaluate<Args extends unknown[], Result>(run: (...args: Args) => Result, ...args: Args) {
    return this.#post<Awaited<Result>>('/execute/sync', { script: `return (${run})(...arguments)`, args });
  }

  async click(selector: string): Promise<void> {
    await this.#post(`/element/${await this.#find(selector)}/click`);
  }

  /** Presses keys in an element. A file input takes paths instead, one a line. */
  async type(selector: string, text: string): Promise<void> {
    await this.#post(`/element/${await this.#find(selector)}/value`, { text });
  }

  async screenshot(): Promise<Buffer> {
    return Buffer.from(await send<string>('GET', `${this.sessionUrl}/screenshot`), 'base64');
  }

  async #find(selector: string): Promise<string> {
    const found = await this.#post<Record<string, string>>('/element', {
      using: 'css selector',
      value: selector,
    });
    return found[ELEMENT_KEY];
  }

  #post<Result>(path: string, body: object = {}): Promise<Result> {
    return send('POST', this.sessionUrl + path, body);
  }
}

async function send<Result>(method: string, url: string, body?: object): Promise<Result> {
  const response = await fetch(url, {
    method,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const { value } = await response.json();
  if (!response.ok)
    throw new Error(`${method} ${url} ${JSON.stringify(body)}: ${value.error}: ${value.message}`);
  return value;
}
