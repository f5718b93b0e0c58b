import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { GenerateError } from './problems.js';

type Peer = 'ajv' | 'json-schema-to-typescript' | 'ts-morph';

/** Throws the install command if any of these optional peers is missing. Call it before importing what needs them. */
export function requirePeers(...peers: Peer[]): void {
  const missing = peers.filter((peer) => installedMajor(peer) !== wantedMajor(peer));
  if (missing.length === 0) return;
  const wanted = missing.map((peer) => `${peer}@${wantedMajor(peer)}`).join(' ');
  const remedy = isProjectsCopy()
    ? `Run: npm install --save-dev ${wanted}`
    : `It is installed outside this project, so run the project's own after: npm install --save-dev ${manifest.name} ${wanted}`;
  throw new GenerateError(`This generator needs more packages. ${remedy}`);
}

/** A global copy, or one that `npx` fetched, cannot import what the project installs. */
function isProjectsCopy(): boolean {
  const copyFor = (importer: string): string => createRequire(importer).resolve(`${manifest.name}/package.json`);
  try {
    return copyFor(resolve('package.json')) === copyFor(import.meta.url);
  } catch {
    return false;
  }
}

const majorOf = (version: string): string | undefined => /\d+/.exec(version)?.[0];
/** The peers' own ranges are open, or npm would not install Tenon beside another version that a project uses. */
const wantedMajor = (peer: Peer): string | undefined => majorOf(manifest.devDependencies[peer]);

/** The version matters, since other tools often bring an older Ajv. */
function installedMajor(peer: Peer): string | undefined {
  try {
    return majorOf(createRequire(import.meta.url)(`${peer}/package.json`).version);
  } catch {
    return undefined;
  }
}
