import { connect } from 'tenon-mcp/client';
import { generateServer } from 'tenon-mcp/codegen';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/tenon.js';
import { projectIn } from '../fixtures/server/project.js';

const scratch = scratchFolder();
const project = projectIn(scratch, {
  'tools.ts': `/** 全件削除（管理者のみ）。@scope admin
     * @tool */
    export const purge = () => 'purged';
    /** Purges (admins only).@scope admin
     * @tool */
    export const wipe = () => 'wiped';
    /** 連絡先：@yamada か ユーザー@name まで。「@scope admin」は不要。@tool */
    export const order = (/** 数量です。@minimum 1 */ count: number) => String(count);`,
});

test('one of our tags counts with no space before it, and any other word stays text', async () => {
  await using client = await connect(await project.serve());
  for (const name of ['purge', 'wipe']) await expect(client.callTool(name)).rejects.toThrow('admin');
  expect((await client.listTools()).find(({ name }) => name === 'order')).toMatchObject({
    description: '連絡先：@yamada か ユーザー@name まで。「@scope admin」は不要。',
    inputSchema: { properties: { count: { description: '数量です。', minimum: 1 } } },
  });
});

test('a guard tag that is read as text is warned of', async () => {
  const comments = ['Once only. @singleUse.', '＠scope admin', 'Uses @scope/pkg, and needs no `@scope`'];
  const source = comments.map((text, at) => `/** ${text}\n@tool */ export const f${at} = () => '';`).join('\n');
  const warnings: string[] = [];
  await generateServer({ file: projectIn(scratch, { 'tools.ts': source }).file, warn: (text) => warnings.push(text) });
  expect(warnings).toEqual(['@singleUse', '＠scope'].map((tag) => expect.stringContaining(`${tag} is read as text`)));
});
