import { accessSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { unauthorized } from '../oauth/errors.js';
import type { IssuerMetadata } from '../oauth/grant.js';
import { keysIn } from '../oauth/node/file-store.js';
import { fileTokenStore, loopback } from '../oauth/node.js';
import { authorizationCode, type OAuth, oauth, type SignIn } from '../oauth.js';
import { messageOf } from '../protocol/errors.js';
import { quote } from '../protocol/json.js';
import { clearStatus, warn } from '../terminal/output.js';
import { oneLine } from '../terminal/printable.js';

export interface SignInOptions {
  readonly signIn?: boolean;
  readonly scope?: readonly string[];
  readonly clientId?: string;
  readonly issuer?: string;
  readonly callbackPort?: number;
}

/** Uses the user's stored token for `server`, and takes them through a sign-in if it answers 401. */
export async function signIn(server: string, options: SignInOptions): Promise<OAuth> {
  const file = tokenFile();
  const auth = authFor(file, options, process.env.TENON_CLIENT_SECRET, throughBrowser(file, options));
  if (options.signIn) await auth.signOut(server);
  return auth;
}

/**
 * Uses the stored token for `server`, and never begins a sign-in. The command's own client comes first, unless there is
 * a secret for another; of the others, the latest to sign in.
 * @param name The server's name in a gateway. Each has its own variable, so that no secret reaches another's issuer.
 */
export async function storedSignIn(server: string, name: string): Promise<OAuth> {
  const { href } = new URL(server);
  const file = tokenFile();
  const slots = (file ? await keysIn(file) : []).map((key) => /^tokens user:(.*) (\S+)$/.exec(key));
  const clientIds = slots.flatMap((slot) => (slot?.[2] === href ? [slot[1]] : []));
  const variable = `TENON_CLIENT_SECRET_${name}`;
  const secret = process.env[variable];
  const clientId = !secret && clientIds.includes('') ? undefined : clientIds.findLast(Boolean);
  if (clientId && !secret && process.env.TENON_CLIENT_SECRET)
    warn(
      `A gateway does not read TENON_CLIENT_SECRET. If the client ${quote(clientId)} has a secret, set ${variable}.`,
    );
  return authFor(file, clientId ? { clientId } : {}, secret, async () => {
    throw unauthorized(
      'The server wants a sign-in. Make this request once in a terminal, with `tenon list` or `tenon call` on its URL',
    );
  });
}

function authFor(
  file: string | undefined,
  { clientId: id, issuer, scope }: SignInOptions,
  secret: string | undefined,
  signIn: SignIn,
): OAuth {
  const client = id === undefined ? undefined : { id, ...(secret && { secret }) };
  return oauth({
    grant: authorizationCode({ clientName: 'Tenon', client, signIn }),
    store: file ? fileTokenStore(file) : undefined,
    issuer: issuer?.trimStart().startsWith('{') ? metadataIn(issuer) : issuer,
    scopes: scope?.flatMap((text) => text.split(' ').filter(Boolean)),
  });
}

function metadataIn(json: string): IssuerMetadata {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(`--issuer is neither a URL nor JSON: ${messageOf(error)}`);
  }
}

function throughBrowser(file: string | undefined, { signIn: isWanted, callbackPort: port }: SignInOptions): SignIn {
  return async (begin, context) => {
    clearStatus();
    if (!file) warn('A sign-in cannot be saved, as there is no usable home folder. Set XDG_CONFIG_HOME.');
    if (process.stderr.isTTY) return loopback({ port })(begin, context);
    if (isWanted) return loopback({ port, open: (url) => console.error(oneLine(`Sign in at ${url}`)) })(begin, context);
    throw unauthorized(
      'The server wants a sign-in, and there is no terminal. Run this once in one, add --sign-in, or give --header "Authorization: Bearer …"',
    );
  };
}

/** `undefined` for a user with no home folder, or one that cannot be entered, as in many containers. */
function tokenFile(): string | undefined {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  let file: string | undefined;
  try {
    file = join(XDG_CONFIG_HOME || APPDATA || join(homedir(), '.config'), 'tenon', 'tokens.json');
    accessSync(file);
    return file;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? file : undefined;
  }
}
