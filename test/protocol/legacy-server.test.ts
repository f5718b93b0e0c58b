import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { errorCodes } from '../../generated/constants.js';
import { inputModel } from '../../generated/inputs.js';
import { legacyTables } from '../../generated/legacy.js';
import { legacyServers } from '../../generated/legacy-server.js';
import { legacyRevisions } from '../../generated/revisions.js';
import { serverModel } from '../../generated/server.js';
import type { Check, MessageRow, RequestRow } from '../../src/protocol/table.js';

const checksOf = (row: MessageRow & Partial<RequestRow>) => [row.params, row.result];
const columnsOf = ({ method, direction, capability }: Partial<MessageRow>) => ({ method, direction, capability });
const outcomeOf = (check: Check | undefined, value: unknown) => check && (check(value) || check.errors);

const key = fc.constantFrom(
  ...['type', 'text', 'name', 'title', 'uri', 'content', 'contents', 'annotations', '_meta', 'role', 'messages'],
  ...['tools', 'inputSchema', 'resources', 'data', 'mimeType', 'model', 'maxTokens', 'action', 'roots', 'arguments'],
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('text', 'audio', 'resource_link', 'user', 'object', 1, null),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(key, tie('value'), { maxKeys: 8 }),
  ),
}));

describe.each(legacyRevisions)("a server's own copy of %s", async (revision) => {
  const { server, inputs, gaps } = legacyServers[revision];
  const whole = legacyTables[revision];
  const tables = [
    [server.requests, (await whole.server()).requests, serverModel.requests],
    [server.notifications, (await whole.server()).notifications, serverModel.notifications],
    [inputs, await whole.inputs(), inputModel.rows],
  ] as const;
  const pairs = tables.flatMap(([own, all]) => Object.values(own).map((row) => [row, all[row.method]] as MessageRow[]));

  test('has the gaps, and each row that the model has too', async () => {
    const original = await whole.gaps();
    expect({ ...gaps, errorCodes: { ...errorCodes, ...gaps.errorCodes } }).toEqual({
      ...original,
      errorCodes: { ...errorCodes, ...original.errorCodes },
    });
    for (const [own, all, model] of tables) {
      expect(Object.keys(own)).toEqual(expect.arrayContaining(Object.keys(all).filter((method) => method in model)));
    }
    for (const [row = {}, copied = {}] of pairs) expect(columnsOf(row)).toEqual(columnsOf(copied));
  });

  test("gives the verdicts and errors of the revision's own checks", () => {
    const outcomes = (side: number, given: unknown) =>
      JSON.stringify(pairs.map((pair) => checksOf(pair[side] as MessageRow).map((check) => outcomeOf(check, given))));
    fc.assert(
      fc.property(value, (given) => outcomes(0, given) === outcomes(1, given)),
      { seed: 2, numRuns: 500 },
    );
  });
});
