// These functions run inside a preview, before its own scripts. They get there as text, so each uses nothing but its
// arguments and the browser's globals.

type Check = (text: string, type: string, sink: string) => string | null;
interface TrustedTypes {
  createPolicy(name: string, checks: Record<string, Check>): unknown;
}

/**
 * Closes the two ways out that a content security policy leaves open: WebRTC, and the hints of a <link>, which look
 * up a host or connect to it. A frame would bring WebRTC back, so the page can make neither links nor frames.
 * The page can replace any built-in function later, so the checks use only those that are bound here.
 */
export function closeNetwork(forbiddenTag: RegExp) {
  const matcher = (pattern: RegExp) => pattern.exec.bind(pattern);
  const hasForbiddenTag = matcher(forbiddenTag);
  const hasEntity = matcher(/<!ENTITY/);
  const endsInsideTag = matcher(/<[^\s<>]*$/);
  const isWrite = matcher(/write/i);
  const isNavigation = matcher(/^Location/i);
  const isForbiddenName = matcher(/^(?:link|i?frame)$/);

  // The browser passes every text that is to become markup or code through this policy. Null refuses it.
  const { trustedTypes } = window as unknown as { trustedTypes: TrustedTypes };
  trustedTypes.createPolicy('default', {
    createHTML: (html, _, sink) =>
      hasForbiddenTag(html) || hasEntity(html) || (isWrite(sink) && endsInsideTag(html)) ? null : html,
    // The result of a javascript: address would become a new page, without this guard.
    createScript: (code, _, sink) => (isNavigation(sink) ? null : code),
    createScriptURL: (address) => address,
  });

  const { apply } = Reflect;
  const { createElement, createElementNS } = Document.prototype;
  const localName = Object.getOwnPropertyDescriptor(Element.prototype, 'localName')!.get!;
  const harmless = (element: Element) =>
    isForbiddenName(apply(localName, element, [])) ? apply(createElement, document, ['meta']) : element;
  Object.assign(Document.prototype, {
    createElement(name: string) {
      return harmless(apply(createElement, this, [name]));
    },
    createElementNS(namespace: string, name: string) {
      return harmless(apply(createElementNS, this, [namespace, name]));
    },
  });

  // The third argument could make a custom element out of a link.
  const { define } = CustomElementRegistry.prototype;
  CustomElementRegistry.prototype.define = function (name, constructor) {
    apply(define, this, [name, constructor]);
  };

  // setHTML, parseHTML and their like do not ask the policy.
  const parsesUnchecked = /^(?!inner|outer|get|insertAdjacent)\w+HTML$|^stream/;
  const removed: [owner: object, names: RegExp][] = [
    [window, /^(?:webkit)?RTC|^XSLTProcessor$/],
    [DOMImplementation.prototype, /^createDocument$/],
    // With the policy in hand, the page could have the halves of a tag approved one by one.
    [Object.getPrototypeOf(trustedTypes), /^defaultPolicy$/],
    [Document, parsesUnchecked],
    [Element.prototype, parsesUnchecked],
    [ShadowRoot.prototype, parsesUnchecked],
  ];
  for (const [owner, names] of removed) {
    for (const name of Object.getOwnPropertyNames(owner)) {
      if (names.test(name)) Reflect.deleteProperty(owner, name);
    }
  }
}

/** Keeps an ordinary page working in the sandbox, where storage throws and leaving the page empties the frame. */
export function standInForBrowser() {
  for (const name of ['localStorage', 'sessionStorage']) {
    const items = new Map<string, string>();
    const value: Storage = {
      get length() {
        return items.size;
      },
      key: (index) => [...items.keys()][index] ?? null,
      getItem: (key) => items.get(String(key)) ?? null,
      setItem: (key, item) => void items.set(String(key), String(item)),
      removeItem: (key) => void items.delete(String(key)),
      clear: () => items.clear(),
    };
    Object.defineProperty(window, name, { value });
  }

  addEventListener('submit', (event) => {
    if ((event.target as HTMLFormElement).method !== 'dialog') event.preventDefault();
  });
  addEventListener('click', (event) => {
    const address = (event.target as Element).closest?.('a')?.getAttribute('href');
    if (typeof address !== 'string' || event.defaultPrevented) return;
    event.preventDefault();
    if (address.startsWith('#')) location.hash = address;
  });
}
