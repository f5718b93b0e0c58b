import { basename } from 'node:path';
import { checkSpelling } from '../../src/protocol/support/spelling.js';
import { requirePeers } from '../peers.js';
import { GenerateError, type Warn } from '../problems.js';
import { loadEmbedded } from '../user-schema/embedded/sources.js';
import { pascalCase } from '../user-schema/names.js';
import { readModule, writeModule } from '../user-schema/output.js';
import { supportNames } from '../user-schema/support.js';
import { type Drift, driftBetween } from './drift.js';
import { readSnapshot } from './snapshot.js';
import { type ListingSource, readListing } from './sources.js';

export type { Drift };

/** The server and the generated module that `checkClient` compares. */
export interface CheckClientOptions {
  /** A connected client, or the path of a saved tool list. */
  readonly from: ListingSource;
  /** The module's path. */
  readonly out: string;
  /** Hears of each definition that is left out or typed as `unknown`. */
  readonly warn?: Warn | undefined;
}

/** The options of `generateClient`. */
export interface GenerateClientOptions extends CheckClientOptions {
  /** The name of the server's type. By default that of the file: `Notes` for `notes.ts`. */
  readonly name?: string | undefined;
  /** Runs the `pattern`s of the server's schemas. A hostile pattern can block the event loop. */
  readonly trustSchemas?: boolean | undefined;
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

export const isTypeName = (name: string): boolean => /^[A-Z][A-Za-z0-9]*$/.test(name) && !supportNames.includes(name);

/** Writes one module with the types and precompiled checks of a server's tools and prompts. It needs `ajv`. */
export async function generateClient(
  options: GenerateClientOptions,
): Promise<{ name: string; tools: number; prompts: number }> {
  checkSpelling('generateClient', options, 'from out warn name trustSchemas onProgress');
  const { from, out, name = nameOf(out), trustSchemas: patterns, warn = () => {}, onProgress } = options;
  if (!isTypeName(name)) throw new GenerateError(`${JSON.stringify(name)} cannot be the name of the server's type.`);
  requirePeers('ajv');
  const listing = await readListing(from, warn);
  if (listing.tools.length === 0 && !listing.prompts?.length)
    warn('There are no tools and no prompts. A server may list none until its caller has signed in.');
  const { emitClient } = await import('./module.js');
  writeModule(
    out,
    'client',
    emitClient(listing, { embedded: (await loadEmbedded()).checks, name, patterns, warn, onProgress }),
  );
  return { name, tools: listing.tools.length, prompts: listing.prompts?.length ?? 0 };
}

/** Lists how a server differs from what its module was generated from. It writes nothing. */
export function checkClient({ from, out, warn }: CheckClientOptions): Promise<Drift[]>;
export async function checkClient(options: CheckClientOptions): Promise<Drift[]> {
  checkSpelling('checkClient', options, 'from out warn');
  const { from, out, warn = () => {} } = options;
  const source = readModule(out, 'client');
  if (source === undefined) throw new GenerateError(`${out} has not been generated yet.`);
  return driftBetween(readSnapshot(source, out), await readListing(from, warn));
}

function nameOf(file: string): string {
  const name = pascalCase(basename(file).replace(/\..*/, ''));
  return isTypeName(name) ? name : `${name}Server`;
}
