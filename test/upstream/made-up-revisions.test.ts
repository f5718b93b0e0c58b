import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Client, connect } from 'tenon-mcp/client';
import { serveHttp } from 'tenon-mcp/node';
import { legacyRevisions } from 'tenon-mcp/protocol';
import { spawnServer } from 'tenon-mcp/stdio';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findAllGaps } from '../../codegen/gaps.js';
import { correct } from '../../codegen/generate.js';
import { loadSchemas } from '../../codegen/load.js';
import { buildModel } from '../../codegen/model.js';
import { errata } from '../../schema/errata.js';
import { overlay } from '../../schema/overlay.js';
import { run } from '../support/installed.js';
import { upstream } from './files.js';
import { deadEnds, rehearsals } from './made-up/changes.js';
import type { Change } from './made-up/edits.js';
import { compile, current, dateOf, invent, regenerate } from './made-up/project.js';
import { exercise, todaysServer } from './made-up/today.js';

type Exercised = Awaited<ReturnType<typeof exercise>>;

const earlier = [current, ...legacyRevisions];
const todays = await serveHttp(todaysServer(), { port: 0 });
afterAll(() => todays.close());

/** Without what is random, and without the list of revisions, which is meant to grow. */
function comparable({ outcomes, messages }: Exercised) {
  const varying = /^(requestState|supportedVersions)$/;
  const read = (text: string) =>
    JSON.parse(text.replace(/[\da-f-]{36}/g, 'uuid'), (key, value) => (varying.test(key) ? undefined : value));
  return { outcomes, messages: messages.map(read) };
}

const before: Record<string, ReturnType<typeof comparable>> = {};
for (const revision of earlier) before[revision] = comparable(await exercise(todays.url, revision));

test("today's program does all that it tries under today's revision", () => {
  expect(JSON.stringify(before[current]?.outcomes)).not.toContain('failed');
});

describe.each(Object.entries(rehearsals))('%s', (_, revisions) => {
  const folder = mkdtempSync(join(tmpdir(), 'tenon-made-up-'));
  const start = (file: string) =>
    spawnServer({ command: process.execPath, args: ['--import', 'tsx', file], cwd: folder });
  let driver: Client;
  let url: string;
  let compiled: Promise<string>;
  let given: Promise<Record<string, unknown>>;

  async function drive(tool: string, args = {}) {
    const [block] = (await driver.callTool(tool, args)).content;
    return block?.type === 'text' ? block.text : '';
  }
  const newClient = async (at: string | URL, revision?: string): Promise<Exercised> =>
    JSON.parse(await drive('exercise', { at, revision }));

  beforeAll(async () => {
    await regenerate(folder, revisions);
    compiled = compile(folder).catch(String);
    given = run(folder, process.execPath, '--import', 'tsx', 'use.ts').then(JSON.parse, (error) => ({ error }));
    driver = await connect(start('drive.ts'), { protocolVersion: current, timeout: { idleMs: 300_000 } });
    url = await drive('url');
  });
  afterAll(async () => {
    await Promise.all([driver?.close(), compiled, given]);
    rmSync(folder, { recursive: true, force: true });
  });

  test.each(earlier)('a client of %s is sent what it was before', async (revision) => {
    expect(comparable(await exercise(url, revision))).toEqual(before[revision]);
  });

  test.each([current, legacyRevisions[0]])('and gets the same over stdio, under %s', async (revision) => {
    expect((await exercise(start('serve.ts'), revision)).outcomes).toEqual(before[revision]?.outcomes);
  });

  test.each(earlier)('the new client sends a server of %s what it did before', async (revision) => {
    expect(comparable(await newClient(todays.url, revision))).toEqual(before[revision]);
  });

  test.each(revisions.map((_, index) => index))(
    "today's program runs under new revision %i, less what that lacks",
    async (index) => {
      const differences = revisions
        .slice(0, index + 1)
        .flat()
        .map(({ differs }) => differs);
      const { outcomes } = await newClient(url, dateOf(index));
      expect(outcomes).toEqual(Object.assign({}, before[current]?.outcomes, ...differences));
    },
  );

  test("today's program, which names no revision, can do all that it did", async () => {
    const differences = revisions.flat().map(({ differsUnpinned }) => differsUnpinned);
    expect((await newClient(url)).outcomes).toEqual(Object.assign({}, before[current]?.outcomes, ...differences));
  });

  test.each(revisions.flat().filter(({ use }) => use))('$name can be used', async ({ name, gives }) => {
    const all = await given;
    expect(all.error ?? all[name]).toEqual(gives);
  });

  test("src/, today's program and the new one compile", async () => expect(await compiled).toBe(''));
});

describe('generation stops, and says what to add to the overlay', async () => {
  const options = { errata, unpinned: true, warn: () => undefined };
  const schemas = (await loadSchemas(upstream)).map((schema) => correct(schema, options));
  const [today] = schemas;

  function bridge(change: Change, lines: Change['lines'] = {}) {
    const [definitions = {}] = invent([[change]]);
    const parts = Object.entries(lines).map(([part, more]) => [
      part,
      Array.isArray(more) ? more : { ...overlay[part as keyof typeof lines], ...more },
    ]);
    const extended = { ...overlay, ...Object.fromEntries(parts) };
    const all = [correct({ revision: dateOf(0), definitions }, options), ...(today ? [today] : [])];
    return findAllGaps(buildModel(all, extended, options.warn), extended);
  }

  const advised = Object.values(rehearsals)
    .flat(2)
    .filter(({ advice }) => advice);
  test.each(advised)('on $name, until its line is there', (change) => {
    expect(() => bridge(change)).toThrow(change.advice);
    expect(bridge(change, change.lines).modern).toHaveProperty(dateOf(0));
  });

  test.each(deadEnds)('on $name', (change) => expect(() => bridge(change, change.lines)).toThrow(change.advice));
});
