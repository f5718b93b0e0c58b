import { existsSync, lstatSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import spawn from 'cross-spawn';
import manifest from '../../../package.json' with { type: 'json' };
import { printable } from '../../terminal/printable.js';
import { json, projectFiles } from './template.js';

const tarball = `vendor/${manifest.name}-${manifest.version}.tgz`;

interface InitOptions {
  /** Where npm gets this package. By default the project gets a tarball of the one that is running. */
  readonly from?: string;
  readonly http?: boolean;
}

export async function init(given: string, { from, http = false }: InitOptions): Promise<void> {
  const folder = resolve(given);
  const name = nameOf(folder);
  const files = projectFiles({ name, folder, http, tenon: from === undefined ? `file:${tarball}` : specOf(from) });
  const paths = [...Object.keys(files), ...(from === undefined ? [tarball] : [])];
  const taken = paths.filter((path) => lstatSync(join(folder, path), { throwIfNoEntry: false }));
  if (taken.length > 0) throw new Error(`${given} already has ${taken.join(', ')}. Nothing was written.`);

  if (from === undefined) await create(join(folder, tarball), await packThisCopy());
  for (const [path, text] of Object.entries(files)) await create(join(folder, path), text);
  const steps = ['npm install', 'npm test', http ? 'npm start' : `npx tenon list --config mcp.json ${name}`];
  console.log(printable(`Created ${paths.join(', ')}.\n\nNext, in ${given}:\n  ${steps.join('\n  ')}`));
}

/** A tarball outlives the npx cache or the checkout that it came from, and moves with the project. */
async function packThisCopy(): Promise<Uint8Array> {
  const source = dirname(createRequire(import.meta.url).resolve(`${manifest.name}/package.json`));
  if (!existsSync(join(source, 'dist/types')))
    throw new Error(`${source} has not been built. Build it, or give --from.`);
  const cwd = await mkdtemp(join(tmpdir(), 'tenon-init-'));
  try {
    for (const part of [...manifest.files, 'LICENSE'].filter((each) => existsSync(join(source, each))))
      await cp(join(source, part), join(cwd, part), { recursive: true });
    // Given the scripts, npm would run the build, whose sources are not here.
    await create(join(cwd, 'package.json'), json({ ...manifest, scripts: undefined, devDependencies: undefined }));
    const { error, status, stderr } = spawn.sync('npm', ['pack', '--loglevel=error'], { cwd, encoding: 'utf8' });
    if (status !== 0) throw new Error(`npm could not pack this copy, so give --from: ${error?.message ?? stderr}`);
    return await readFile(join(cwd, basename(tarball)));
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

async function create(file: string, text: string | Uint8Array): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { flag: 'wx' });
}

/** Makes a path absolute, since the user types it from the current folder but npm reads it from the project's. */
function specOf(from: string): string {
  const path = from.replace(/^file:(?!\/\/)/, '');
  if (existsSync(path)) return `file:${resolve(path)}`;
  if (path !== from || path.startsWith('.') || isAbsolute(path))
    throw new Error(`--from names ${path}, which is not there.`);
  return from;
}

function nameOf(folder: string): string {
  const words = basename(folder)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const name = words?.join('-').slice(0, 64);
  return name === undefined || name === manifest.name ? 'mcp-server' : name;
}
