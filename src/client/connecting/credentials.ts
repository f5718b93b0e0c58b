import { messageOf } from '../../protocol/errors.js';
import { readBytes } from '../../protocol/support/bytes.js';
import type { Authorizer, TokenSource, UnsignedRequest } from '../authorizer.js';
import { ClientError } from '../errors.js';
import type { ClientRuntime } from '../running/runtime.js';

const longestRefusal = 64 * 1024;
/** A shorter credential is not hidden in errors, as it could match part of any word. */
const shortestSecret = 8;

/** One client's `auth` option at work. It notices whenever the credentials change. */
export class Credentials {
  readonly #server: string;
  readonly #authorizer: Authorizer;
  readonly #pause: UnsignedRequest['pause'];
  #latest: string | undefined;
  #changes = 0;

  constructor(server: string, auth: string | TokenSource | Authorizer, runtime: ClientRuntime) {
    this.#server = server;
    this.#pause = () => runtime.pause();
    if (typeof auth === 'string') assertToken(auth);
    this.#authorizer = typeof auth === 'object' ? auth : bearerOf(typeof auth === 'string' ? () => auth : auth);
    if (typeof this.#authorizer?.authorize !== 'function')
      throw new TypeError('auth must be a token, a function that gives one, or oauth(…)');
  }

  /** A number that rises whenever the credentials change, even during a request. */
  async era(signal: AbortSignal): Promise<number> {
    this.#notice(await this.#authorizer.peek(this.#server, signal));
    return this.#changes;
  }

  async authorize(request: Omit<UnsignedRequest, 'server' | 'pause'>): Promise<Response> {
    let token: string | undefined;
    const send: UnsignedRequest['send'] = (headers) => {
      this.#notice(headers.authorization);
      token = headers.authorization?.split(' ').at(-1);
      return request.send(headers);
    };
    const response = await this.#authorizer.authorize({ ...request, server: this.#server, pause: this.#pause, send });
    if (!token || (response.status !== 401 && response.status !== 403)) return response;
    const text = new TextDecoder().decode(await readBytes(response.body, longestRefusal));
    return new Response(without([token], text), response);
  }

  #notice(authorization: string | undefined): void {
    if (authorization !== this.#latest) this.#changes++;
    this.#latest = authorization;
  }
}

function bearerOf(source: TokenSource): Authorizer {
  const ask = async (context: Parameters<TokenSource>[0]): Promise<string> => {
    try {
      return assertToken(await source(context));
    } catch (cause) {
      throw new ClientError('unauthorized', `The auth function failed: ${messageOf(cause)}`, { cause });
    }
  };
  return {
    peek: async (_, signal) => `Bearer ${await ask({ signal })}`,
    async authorize({ signal, send, mayRenew }) {
      const token = await ask({ signal });
      const response = await send({ authorization: `Bearer ${token}` });
      const next = response.status === 401 && mayRenew ? await ask({ signal, refused: token }) : token;
      if (next === token) return response;
      response.body?.cancel().catch(() => {});
      return send({ authorization: `Bearer ${next}` });
    },
  };
}

/** Hides secrets in a server's text. Some servers echo a refused token, and their text ends up in errors. */
export function without(secrets: readonly (string | undefined)[], text: string): string {
  return secrets.reduce<string>(
    (rest, secret) => (secret && secret.length >= shortestSecret ? rest.replaceAll(secret, '[hidden]') : rest),
    text,
  );
}

/** Trims a token, which may end in a newline, and checks it here because the error from `fetch` would quote it. */
export function assertToken(token: unknown): string {
  const trimmed = typeof token === 'string' ? token.trim() : '';
  if (/^[!-~]+$/.test(trimmed)) return trimmed;
  throw new TypeError('A token must be printable ASCII with no spaces, and without "Bearer"');
}
