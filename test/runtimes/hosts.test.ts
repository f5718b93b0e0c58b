/** The packed package inside other people's frameworks, which hosts/package.json installs. */
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { connect } from 'tenon-mcp/client';
import { spawnServer } from 'tenon-mcp/stdio';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { runTimeEntries } from '../support/entries.js';
import { root, run } from '../support/installed.js';
import { type Command, folder, start } from './runtimes.js';

/** The frameworks are found here, and `tenon-mcp` one folder up. */
const project = join(inject('consumer'), 'hosts');
const frameworks = join(root, 'test/runtimes/hosts/node_modules');
mkdirSync(folder, { recursive: true });
cpSync(join(root, 'test/runtimes/hosts/programs'), project, { recursive: true });
symlinkSync(frameworks, join(project, 'node_modules'), 'junction');
writeFileSync(join(project, 'package.json'), '{}');

const node = (file: string): Command => ({ command: process.execPath, args: [join(project, file)] });

/** With TypeScript 5, where `module: commonjs` still means a resolution that ignores `exports`. */
async function compile(include: string, options: object) {
  const compilerOptions = { target: 'es2023', strict: true, types: ['node'], esModuleInterop: true, ...options };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: [include] }));
  await run(project, process.execPath, join(frameworks, 'typescript/bin/tsc'));
}

async function worker(): Promise<Command> {
  const outfile = join(project, 'worker.js');
  await build({ entryPoints: [join(project, 'esm/worker.mjs')], outfile, bundle: true, format: 'esm' });
  const [platform = ''] = readdirSync(join(root, 'test/runtimes/node_modules/@cloudflare'));
  const command = join(root, 'test/runtimes/node_modules/@cloudflare', platform, 'bin/workerd');
  return { command, args: ['serve', join(project, 'workerd.capnp'), '--control-fd=1'] };
}

const started: ReturnType<typeof start>[] = [];
afterAll(() => {
  for (const { kill } of started) kill('SIGKILL');
});

beforeAll(async () => {
  await compile('esm', { module: 'nodenext', skipLibCheck: true });
  const everyEntry = runTimeEntries.map((name, index) => `export * as entry${index} from '${name}';\n`);
  writeFileSync(join(project, 'commonjs/entries.ts'), everyEntry.join(''));
  const decorators = { experimentalDecorators: true, emitDecoratorMetadata: true };
  await compile('commonjs', { module: 'commonjs', declaration: true, ...decorators });
});

type SignIn = (origin: string, user: string) => Promise<Record<string, string>>;
const byHeader: SignIn = async (_, user) => ({ 'x-user': user });
const byPassword: SignIn = async (origin, username) => {
  const body = JSON.stringify({ username, password: 'open' });
  const response = await fetch(`${origin}/login`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  return { cookie: response.headers.get('set-cookie')?.split(';')[0] ?? '' };
};

describe.each<[string, () => Command | Promise<Command>, SignIn]>([
  ['Express with Passport', () => node('esm/express.mjs'), byPassword],
  ['Hono', () => node('esm/hono.mjs'), byHeader],
  ['NestJS, as CommonJS', () => node('commonjs/nest.js'), byHeader],
  ["a Next.js route handler's convention", () => node('esm/next-route.mjs'), byHeader],
  ['workerd, with env', worker, byHeader],
])('in %s', (_, command, signIn) => {
  let origin: string;
  beforeAll(async () => {
    const host = start(await command());
    started.push(host);
    origin = `http://127.0.0.1:${(await host.said).port}`;
  });

  test.each(['2026-07-28', '2025-11-25'] as const)("%s has the host's caller and values", async (protocolVersion) => {
    const call = async (user: string | undefined, tool: string) => {
      const headers = user ? await signIn(origin, user) : {};
      await using client = await connect(`${origin}/mcp`, { protocolVersion, headers });
      return (await client.callTool(tool)).content;
    };
    expect(await call('bob', 'whoami')).toMatchObject([{ text: 'bob of OAK' }]);
    expect(await call('ann', 'refund')).toMatchObject([{ text: 'refunded' }]);
    await expect(call('bob', 'refund')).rejects.toMatchObject({ status: 403 });
    await expect(call(undefined, 'refund')).rejects.toMatchObject({ status: 401 });
  });
});

test('default Jest loads every entry, and runs servers and clients', async () => {
  writeFileSync(join(project, 'commonjs/entries.json'), JSON.stringify(runTimeEntries));
  const report = JSON.parse(await run(project, join(frameworks, '.bin/jest'), '--json', '--no-cache', '--forceExit'));
  expect(report).toMatchObject({ success: true, numPassedTests: runTimeEntries.length + 5 });
});

test('Jest with ES modules speaks an older revision', async () => {
  const flags = ['--json', '--no-cache', '--forceExit', '--testRegex', 'surroundings/jest\\.mjs$'];
  const jest = ['--experimental-vm-modules', join(frameworks, 'jest/bin/jest.js'), ...flags];
  expect(JSON.parse(await run(project, process.execPath, ...jest))).toMatchObject({ success: true, numPassedTests: 1 });
});

const printedBy = async (file: string, ...args: string[]) =>
  (await run(project, process.execPath, `surroundings/${file}`, ...args)).trim().split('\n');

test('under Lambda adapters, a call that reports progress is answered', async () => {
  expect(await printedBy('lambda.mjs')).toEqual(['done', 'done']);
});

test.each(['zone.js', 'edge'])('with the globals of %s, lazy parts load and async checks hold', async (host) => {
  expect(await printedBy('globals.mjs', host)).toEqual([
    'ran with 1',
    'refused',
    'ran with 1',
    'refused',
    'ran with 2',
  ]);
});

test.each([
  { name: 'a browser project', lib: ['es2022', 'dom'], types: [], entries: ['client', 'oauth', 'tasks/client'] },
  { name: 'a Node project', lib: ['es2023'], types: ['node'], entries: ['node', 'stdio', 'oauth', 'skills/client'] },
])('TypeScript 5.4 checks the declarations in $name', async ({ lib, types, entries }) => {
  const imports = ['', ...entries.map((entry) => `/${entry}`)].map((entry) => `import 'tenon-mcp${entry}';\n`);
  writeFileSync(join(project, 'declared.mts'), imports.join(''));
  const compilerOptions = { target: 'es2022', module: 'nodenext', strict: true, noEmit: true, lib, types };
  writeFileSync(join(project, 'declared.json'), JSON.stringify({ compilerOptions, files: ['declared.mts'] }));
  expect(await run(project, process.execPath, join(frameworks, 'typescript-5.4/bin/tsc'), '-p', 'declared.json')).toBe(
    '',
  );
});

test.each([
  ['1', true],
  ['2', false],
])('over stdio, pino on descriptor %s is warned of: %s', async (descriptor, isWarned) => {
  let stderr = '';
  const onStderr = (text: string) => (stderr += text);
  const args = [join(project, 'surroundings/stdout.mjs'), descriptor];
  await using _client = await connect(spawnServer({ command: process.execPath, args, onStderr }));
  await expect.poll(() => stderr).toContain('serving');
  expect(stderr.includes('pino.destination(2)')).toBe(isWarned);
});
