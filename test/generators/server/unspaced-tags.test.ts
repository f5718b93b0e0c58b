import { connect } from 'tenon-mcp/client';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/tenon.js';
import { projectIn } from '../fixtures/server/project.js';

const project = projectIn(scratchFolder(), {
  'tools.ts': `/** 全件削除（管理者のみ）。@scope admin
     * @tool */
    export const purge = () => 'purged';
    /** Purges (admins only).@scope admin
     * @tool */
    export const wipe = () => 'wiped';
    /** 連絡先：@yamada まで。「@scope admin」は不要。@tool */
    export const order = (/** 数量です。@minimum 1 */ count: number) => String(count);`,
});

test('one of our tags counts with no space before it, and any other word stays text', async () => {
  await using client = await connect(await project.serve());
  for (const name of ['purge', 'wipe']) await expect(client.callTool(name)).rejects.toThrow('admin');
  expect((await client.listTools()).find(({ name }) => name === 'order')).toMatchObject({
    description: '連絡先：@yamada まで。「@scope admin」は不要。',
    inputSchema: { properties: { count: { description: '数量です。', minimum: 1 } } },
  });
});
