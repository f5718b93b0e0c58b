// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configuration files spell their variables this way
import { readConfig } from 'tenon-mcp/config';
import { expect, test } from 'vitest';
import { workspace } from './support.js';

const settings = {
  inputs: [
    { type: 'promptString', id: 'port', default: '5432' },
    { type: 'pickString', id: 'mode', options: ['read', 'write'], default: 'read' },
    { type: 'promptString', id: 'key', password: true },
    'stray',
  ],
  servers: {
    db: { command: 'db', args: ['${input:port}', '${input:mode}'] },
    locked: { command: 'db', env: { KEY: '${input:key}' } },
  },
};

test.each([
  ['mcp.json', settings],
  ['settings.json', { mcp: settings }],
])('an input of %s takes its default unless a value is given', async (_, file) => {
  const config = await readConfig(workspace().save(file), { inputs: { mode: 'write' } });
  expect(config.server('db').description).toMatchObject({ args: ['5432', 'write'] });
  expect(() => config.server('locked')).toThrow('needs ${input:key}');
});

test('an input that is given as undefined keeps its default', async () => {
  const config = await readConfig(workspace().save(settings), { inputs: { port: undefined as never } });
  expect(config.server('db').description).toMatchObject({ args: ['5432', 'read'] });
});
