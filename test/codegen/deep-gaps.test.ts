import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { gapsSource } from '../../codegen/emit/gaps.js';
import { findGaps } from '../../codegen/gaps.js';
import type { RevisionModel } from '../../codegen/model.js';
import { type Definitions, refTo } from '../../codegen/schema.js';
import { translate } from '../../src/protocol/revisions/translate.js';
import { generateFrom, object, scratchProject, smallSchema, text } from './small-schema.js';

function revision(definitions: Definitions) {
  const clientRequests = [{ method: 'it', result: 'Result' }];
  return { definitions, clientRequests, serverNotifications: [], inputRequests: [] } as unknown as RevisionModel;
}

/** A value of the model's `Result`, translated by the gaps as they are written. */
async function translated(value: object, model: Definitions, old: Definitions) {
  const file = join(scratchProject(), 'gaps.ts');
  writeFileSync(file, `export const gaps = ${gapsSource(findGaps(revision(model), revision(old)), 'RevisionGaps')};`);
  return translate(value, (await import(pathToFileURL(file).href)).gaps.results.it);
}

test('types that contain each other are bridged at any depth', async () => {
  const pair = (more: Definitions) => ({
    Result: object({ branch: refTo('Branch'), ...more }),
    Branch: object({ branch: refTo('Branch'), result: refTo('Result') }),
  });
  const nested = (more: object, depth = 9): object => ({
    ...more,
    ...(depth > 0 && { branch: { branch: { branch: { result: nested(more, depth - 1) } } } }),
  });
  expect(await translated(nested({ added: 'a' }), pair({ added: text }), pair({}))).toEqual(nested({}));
});

test('a type that contains itself is followed as far as the revision has it', async () => {
  const model = { Result: object({ name: text, next: refTo('Result') }) };
  const old = { Result: object({ next: object({ next: object({ name: text }) }) }) };
  const chain = (depth: number): object => ({ name: 'a', ...(depth > 0 && { next: chain(depth - 1) }) });
  expect(await translated(chain(5), model, old)).toEqual({ next: { next: { name: 'a' } } });
});

test('a revision whose request ids are only text stops generation', async () => {
  const schemas = { '2097-03-01': smallSchema({}, { RequestId: text }), '2026-07-28': smallSchema() };
  await expect(generateFrom(schemas)).rejects.toThrow('2097-03-01 takes no integer as a RequestId');
});
