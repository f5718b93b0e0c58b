import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { keyedLock } from '../../protocol/support/keyed-lock.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import { parseUrl } from '../../protocol/support/url.js';
import type { SignIn } from '../grants/authorization-code.js';
import { openBrowser } from './open-browser.js';

/** Where `loopback` waits for the browser to return, and how it opens one. */
export interface LoopbackOptions {
  /** Default: any free one. Set it if the redirect URI was registered with its port. */
  readonly port?: number | undefined;
  /** Default `/callback`. */
  readonly path?: string | undefined;
  /** Shows the sign-in page. By default its URL is written to stderr and opened in the user's browser. */
  readonly open?: ((url: string) => unknown) | undefined;
}

/** Sign-ins that need the same port take turns. */
const lockPort = keyedLock();

/** Signs in from a command line: the browser comes back to `http://127.0.0.1`, which listens only until then. */
export function loopback({ port = 0, path = '/callback', open = showSignIn }: LoopbackOptions = {}): SignIn {
  // biome-ignore lint/complexity/noArguments: The signature shows the options, and this needs them whole.
  checkSpelling('loopback', arguments[0], 'port path open');
  if (!/^\/[\w./~-]*$/.test(path)) throw new TypeError('The loopback path must be a plain one, such as /callback');
  const signIn: SignIn = async (begin, { signal }) => {
    signal.throwIfAborted();
    const server = createServer();
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
      const page = await begin(origin + path);
      return await new Promise<URL>((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener('abort', () => reject(signal.reason));
        server.on('request', (request, response) => {
          const url = parseUrl(origin + request.url);
          // Any page can reach this port, and must not be able to end the sign-in.
          const isOurs = url?.pathname === path && url.searchParams.get('state') === page.searchParams.get('state');
          if (isOurs) response.once('close', () => resolve(url));
          response.writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain', 'cache-control': 'no-store' });
          response.end(isOurs ? 'You can close this page and go back to the program.' : 'Not found');
        });
        Promise.resolve(open(page.href)).catch(reject);
      });
    } finally {
      server.close();
      server.closeAllConnections();
    }
  };
  return port ? (begin, context) => lockPort(`${port}`, () => signIn(begin, context)) : signIn;
}

function showSignIn(url: string): void {
  process.stderr.write(`Sign in at ${url}\n`);
  openBrowser(url);
}
