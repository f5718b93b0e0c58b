import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root, run, tool } from '../support/installed.js';
import { at, drop } from './made-up/edits.js';
import { current, dateOf, regenerate } from './made-up/project.js';

/** Plain Node finds `tenon-mcp` in `dist/`. */
const program = `
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { serveHttp } from 'tenon-mcp/node';

const server = defineServer({ name: 'built', version: '1' }).tool('work', {}, (_, ctx) =>
  ctx.reportProgress(1).then(() => 'done'),
);
const { url } = await serveHttp(server, { port: 0 });
const heard = [];
for (const protocolVersion of ['${dateOf(0)}', '${current}', '2025-11-25']) {
  const client = await connect(url, { protocolVersion, strict: true });
  await client.callTool('work', {}, { onProgress: () => heard.push(protocolVersion) });
}
process.stdout.write(JSON.stringify(heard), () => process.exit());
`;

test('the built package works after a revision that only removes, and so leaves an earlier one as the model', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tenon-built-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  await regenerate(folder, [[{ name: 'no size', edit: (schema) => drop(at(schema, 'Resource'), 'size') }]]);
  expect(readdirSync(join(folder, 'generated'))).not.toContain('model');

  for (const path of readdirSync(root).filter((name) => /^(tsup\.|playground$)/.test(name))) {
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  await run(folder, tool('tsup'));
  writeFileSync(join(folder, 'built.js'), program);
  expect(JSON.parse(await run(folder, process.execPath, 'built.js'))).toEqual([dateOf(0), current, '2025-11-25']);
});
