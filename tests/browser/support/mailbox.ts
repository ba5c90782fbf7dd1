import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { createInterface } from 'node:readline';

/** A mail server that keeps the one-time codes that it is sent. */
export class Mailbox {
  readonly codes: string[] = [];
  readonly #server = createServer((socket) => this.#converse(socket));

  /** Returns PocketBase's `smtp` settings for it. */
  async start(): Promise<object> {
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    return { enabled: true, host: '127.0.0.1', port: (this.#server.address() as AddressInfo).port };
  }

  stop(): void {
    this.#server.close();
  }

  #converse(socket: Socket): void {
    let mail: string | undefined;
    socket.write('220 ready\r\n');
    const lines = createInterface({ input: socket }).on('error', () => socket.destroy());
    lines.on('line', (line) => {
      if (mail !== undefined && line !== '.') return void (mail += line.replace(/=$/, ''));
      if (mail) this.codes.push(/<strong>(\d+)<\/strong>/.exec(mail)?.[1] ?? '');
      mail = line === 'DATA' ? '' : undefined;
      socket.write(line === 'DATA' ? '354 go on\r\n' : '250 ok\r\n');
    });
  }
}
