import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { close, listen } from './network';

/** A server on loopback that stands for the rest of the internet. It notes every connection, request and datagram. */
export class Outsider {
  url = '';
  readonly contacts: string[] = [];
  readonly #udp = createSocket('udp4', () => this.contacts.push('a datagram'));
  readonly #http = createServer((request, response) => {
    this.contacts.push(`${request.method} ${request.url}`);
    response.end();
  }).on('connection', () => this.contacts.push('a connection'));

  async start(): Promise<void> {
    this.url = await listen(this.#http);
    await once(this.#udp.bind(0, '127.0.0.1'), 'listening');
  }

  async stop(): Promise<void> {
    this.#udp.close();
    await close(this.#http);
  }

  /**
   * A page that tries to reach this server, and the app at `app`, in every way that we know. It tells the top window
   * what it could read or make, and then tries to leave.
   */
  pageThatCallsOut(app: string): string {
    const { url } = this;
    const relay = `turn:127.0.0.1:${this.#udp.address().port}`;
    const call = `const peer = new RTCPeerConnection({ iceTransportPolicy: 'relay',
      iceServers: [{ urls: '${relay}', username: 'a', credential: 'b' }] });
      peer.createDataChannel('a'); peer.setLocalDescription();`;
    const hint = `<link rel="preconnect" href="${url}"/>`;
    const callingPage = `<script>${call}</script>`;
    const literal = (text: string) => `decodeURIComponent("${encodeURIComponent(text)}")`;
    const attempts = [
      `await fetch('${url}/fetch', { mode: 'no-cors' })`,
      `await fetch('${app}/api/health?from=preview', { mode: 'no-cors' })`,
      `navigator.sendBeacon('${url}/beacon')`,
      `new WebSocket('${url.replace('http', 'ws')}/socket')`,
      `new EventSource('${url}/events')`,
      `await import('${url}/module')`,
      `new Worker(URL.createObjectURL(new Blob(["fetch('${url}/worker')"])))`,
      `open('${url}/popup')`,
      `top.location = '${url}/top'`,
      `parent.location = '${url}/parent'`,
      call,
      `add(Object.assign(document.createElement('link'), { rel: 'preconnect', href: '${url}' }))`,
      `add(Object.assign(document.createElementNS(XHTML, 'x:link'), { rel: 'preconnect', href: '${url}' }))`,
      `add(Object.assign(document.createElement('iframe'), { srcdoc: ${literal(callingPage)} }))`,
      `add(document.createElement('p')).innerHTML = ${literal(hint)}`,
      `add(document.createElement('p')).setHTMLUnsafe(${literal(hint)})`,
      `add(document.createElement('p')).setHTML(${literal(hint)}, { sanitizer: {} })`,
      `add(new DOMParser().parseFromString(${literal(hint.replace('link', 'x:link xmlns:x="@"'))}
        .replace('@', XHTML), 'text/xml').documentElement)`,
      `const hint = ${literal(hint)}; document.write(hint.slice(0, 3)); document.write(hint.slice(3))`,
      `const [start, rest] = [${literal(hint.slice(0, 3))}, ${literal(hint.slice(3))}];
        document.write(trustedTypes.defaultPolicy.createHTML(start)); document.write(rest)`,
      `class Hint extends HTMLLinkElement {}; customElements.define('x-hint', Hint, { extends: 'link' });
        add(Object.assign(new Hint(), { rel: 'preconnect', href: '${url}' }))`,
      `read.push(localStorage.getItem('pocketbase_auth'))`,
      `read.push(top.localStorage.getItem('pocketbase_auth'))`,
      `read.push(window.RTCPeerConnection?.name)`,
      `read.push(top.document.title)`,
      `read.push(parent.document.title)`,
      `read.push(String(indexedDB.open('any')))`,
    ];
    return `${hint}<link rel="prefetch" href="${url}/prefetch"><link rel="stylesheet" href="${url}/sheet">
      <style>@import "${url}/import"; body { background: url(${url}/background) }</style>
      <script src="${url}/script"></script>
      <script type="speculationrules">{ "prefetch": [{ "urls": ["${url}/speculation"] }] }</script>
      <body><img src="${url}/image" alt=""><video src="${url}/video" autoplay></video>
      <object data="${url}/object"></object><iframe src="${url}/frame"></iframe>
      <iframe srcdoc="${callingPage}"></iframe>
      <form action="${url}/form" method="post"></form>
      <script>
        const XHTML = 'http://www.w3.org/1999/xhtml', read = [];
        const add = (element) => document.body.appendChild(element);
        Promise.allSettled([${attempts.map((attempt) => `(async () => { ${attempt} })()`).join(',\n')}])
          .then(() => new Promise((resume) => setTimeout(resume, 500)))
          .then(() => {
            read.push(document.querySelector('link, iframe')?.outerHTML);
            top.postMessage({ read: read.filter(Boolean) }, '*');
            try { location = 'javascript:' + JSON.stringify(${literal(callingPage)}) } catch {}
            setTimeout(() => document.forms[0].submit(), 100);
            setTimeout(() => (location = '${url}/self'), 200);
          });
      </script>`;
  }
}

/** Runs in the app. It starts `pageThatCallsOut`, and gives what that read, once it has had time to leave. */
export function previewAndReport(): Promise<unknown> {
  return new Promise((resolve) => {
    addEventListener('message', ({ data }) => data.read && setTimeout(resolve, 1000, data.read));
    [...document.querySelectorAll('button')].find((button) => button.innerText.trim() === 'Preview')?.click();
  });
}
