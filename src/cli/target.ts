import { type Command, InvalidArgumentError, Option } from 'commander';
import { allRevisions, type Revision } from '../../generated/revisions.js';
import manifest from '../../package.json' with { type: 'json' };
import type { ClientOptions, Target } from '../client.js';
import { mergeHeaders } from '../protocol/json.js';
import { parseUrl } from '../protocol/support/url.js';
import { spawnServer } from '../stdio.js';
import { warn } from '../terminal/output.js';
import type { SignInOptions } from './sign-in.js';
import { UsageError } from './usage-error.js';

/** A server's own command line: all that follows `--`, if that was given. */
export type ServerCommand = readonly string[] | undefined;

export interface TargetOptions extends SignInOptions {
  readonly config?: string;
  readonly header?: readonly string[];
  readonly protocolVersion?: Revision;
  /** In seconds. */
  readonly timeout?: number;
}

/** The two arguments of `connect`. */
export interface ResolvedTarget {
  readonly target: Target;
  readonly clientOptions: ClientOptions;
}

export const targetHelp = 'A target is a URL, a name from --config mcp.json, or a command after --.';

const signInFlags = ['signIn', 'scope', 'clientId', 'issuer', 'callbackPort'];
/** The flags that do nothing when a file stands in for the server. */
export const connectionFlags = ['config', 'header', 'timeout', 'record', 'verbose', ...signInFlags];

export const defaultTimeout = 30;
const longestTimeout = 86_400;
const shortestTotalMs = 600_000;

export function withTargetOptions(command: Command): Command {
  const revision = new Option('--protocol-version <revision>', 'the revision to speak (default: the newest shared)');
  return command
    .optionsGroup('Target:')
    .option('--config <file>', 'an mcp.json in which the target is a name')
    .option('-H, --header <header>', 'an HTTP header, as "Name: value"; may be repeated', collect)
    .addOption(revision.choices(allRevisions))
    .option('--timeout <seconds>', `the longest silence (default: ${defaultTimeout})`, parseTimeout)
    .optionsGroup('Signing in, when a server answers 401:')
    .option('--sign-in', 'forget the stored token, and sign in even with no terminal')
    .option('--scope <scope>', 'a scope to ask for; may be repeated', collect)
    .option('--client-id <id>', 'a client that is registered already; its secret is read from TENON_CLIENT_SECRET')
    .option('--issuer <url>', 'the only authorization server to deal with, or its metadata as JSON')
    .option('--callback-port <port>', 'the port in http://127.0.0.1:PORT/callback (default: any)', parsePort)
    .optionsGroup('Options:');
}

/**
 * Reads a command's target and the flags of `withTargetOptions`. It starts nothing, and the result serves any number
 * of connections.
 * @param named The URL or name on the command line, if any.
 * @param onStderr Gets what a spawned server writes to its stderr.
 */
export async function resolveTarget(
  named: string | undefined,
  serverCommand: ServerCommand,
  options: TargetOptions,
  onStderr?: (text: string) => void,
): Promise<ResolvedTarget> {
  const { protocolVersion, ...place } = await locate(named, serverCommand, options);
  const idleMs = (options.timeout ?? defaultTimeout) * 1000;
  const clientOptions: ClientOptions = {
    clientInfo: { name: 'tenon', version: manifest.version },
    protocolVersion: options.protocolVersion ?? protocolVersion,
    timeout: { idleMs, totalMs: Math.max(idleMs, shortestTotalMs) },
  };
  if ('command' in place) {
    if (options.header)
      throw new UsageError('--header is for a URL. A command takes its settings from the environment.');
    warnUnused(options, signInFlags, 'a command');
    return { target: spawnServer({ ...place, onStderr }), clientOptions };
  }
  const headers = mergeHeaders(place.headers, Object.fromEntries((options.header ?? []).map(parseHeader)));
  // With the user's own Authorization header there is no sign-in, so that a refusal of it is reported.
  const hasToken = 'authorization' in headers;
  if (hasToken) warnUnused(options, signInFlags, 'an Authorization header');
  const auth = hasToken ? undefined : await (await import('./sign-in.js')).signIn(place.url, options);
  return { target: { url: place.url, headers }, clientOptions: { ...clientOptions, auth } };
}

type Place = Parameters<typeof spawnServer>[0] | { url: string; headers?: Readonly<Record<string, string>> };

async function locate(
  named: string | undefined,
  serverCommand: ServerCommand,
  options: TargetOptions,
): Promise<Place & { protocolVersion?: Revision | undefined }> {
  const [command, ...args] = serverCommand ?? [];
  if (command !== undefined && named === undefined) {
    warnUnused(options, ['config'], 'a command after --');
    // The person typed this command, so it gets their environment, as it would from the shell.
    return { command, args, env: process.env };
  }
  if (command !== undefined || named === undefined) throw new UsageError(`Give one target. ${targetHelp}`);
  if (isUrl(named) && parseUrl(named)) {
    warnUnused(options, ['config'], 'a URL');
    return { url: named };
  }
  if (options.config === undefined) throw new UsageError(`${named} is no URL. ${targetHelp}`);
  const { readConfig } = await import('../config.js');
  const config = await readConfig(options.config);
  for (const { entry, message } of config.warnings) if (entry === named) warn(message);
  const { description, protocolVersion } = config.server(named);
  return { ...description, protocolVersion };
}

/** Warns of each of `flags` that was given. They are not refused, since a script may pass the same ones for any target. */
export function warnUnused(options: object, flags: readonly string[], beside: string): void {
  for (const flag of flags)
    if (flag in options) warn(`--${flag.replace(/[A-Z]/g, '-$&').toLowerCase()} does nothing with ${beside}.`);
}

function parseHeader(header: string): [name: string, value: string] {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):([\t\x20-\x7e]*)$/.exec(header) ?? [];
  // The text is not repeated, as it may hold a token.
  if (name === undefined || value === undefined) throw new UsageError('--header takes "Name: value", in ASCII');
  return [name, value.trim()];
}

export function isUrl(word = ''): boolean {
  return /^https?:\/\//i.test(word);
}

/** Gathers the values of an option that may be repeated. */
export function collect(value: string, values: readonly string[] = []): string[] {
  return [...values, value];
}

export function parseTimeout(text: string): number {
  const seconds = Number(text);
  if (seconds >= 0.001 && seconds <= longestTimeout) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds, above 0 and at most ${longestTimeout}.`);
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port, from 0 to 65535.');
}
