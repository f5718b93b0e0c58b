import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { run, tool } from '../support/installed.js';

const library = `
import { defineModule, defineServer, type ReplayContext } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { provider, proxy, searchable, transform } from 'tenon-mcp/compose';
import { createFetchHandler } from 'tenon-mcp/fetch';
import { deadline, rateLimit, requestLog, responseCache } from 'tenon-mcp/middleware';
import * as z from 'zod';

const named = (name: string) => defineServer({ name, version: '1.0.0' });
const notes = named('notes').withLocals<{ db: string }>().tool('add', {}, (_, ctx) => ctx.locals.db);
const hide: string[] = ['other'];

export const gateway = named('gateway')
  .withLocals<{ tenant: number }>()
  .mount('api', searchable(notes))
  .mount('notes', transform(notes, { hide }));
export const client = await connect(gateway);
export const sources = [proxy(client), provider(() => {})] as const;
export const middleware = [deadline(1), rateLimit({ limit: 1 }), requestLog(), responseCache({ ttlMs: 1 })] as const;
export const getter = <Output extends z.ZodObject>(output: Output) => defineModule().tool('get', { output }, () => null as never);
export const step = <Value>(ctx: ReplayContext, work: () => Value) => ctx.once('step', work);
export const { notify } = notes;

await client.callTool('notes_add');
createFetchHandler(gateway, { locals: () => ({ db: 'main', tenant: 1 }) });
// @ts-expect-error: the mounted server's locals are needed, by their own names
createFetchHandler(gateway, { locals: () => ({ notes_db: 'main', api_db: 'main', tenant: 1 }) });
`;

test('a library can export gateways, middleware and generic helpers without annotating them', async () => {
  const folder = join(inject('consumer'), 'inferred-names');
  const compilerOptions = { target: 'es2023', module: 'nodenext', strict: true, types: ['node'], declaration: true };
  mkdirSync(folder);
  writeFileSync(join(folder, 'library.ts'), library);
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['library.ts'] }));
  await run(folder, tool('tsc'));
  expect(readFileSync(join(folder, 'library.d.ts'), 'utf8')).not.toMatch(/node_modules|\/dist\//);
});
