export const defaultPort = 3000;

/** The TypeScript of a new project, by path. */
export function sourceFiles(name: string, http: boolean): Record<string, string> {
  return {
    'src/app.ts': app(name),
    'src/modules/words.ts': words,
    'src/modules/editing.ts': editing,
    'src/server.ts': server,
    'src/main.ts': main(http ? "!process.argv.includes('--stdio')" : "process.argv.includes('--http')"),
    'test/server.test.ts': test,
  };
}

const app = (name: string): string => `import { defineServer } from 'tenon-mcp';

/** Settings, auth and middleware go here. What middleware adds to \`ctx.locals\` is typed in every module. */
export const app = defineServer({
  name: '${name}',
  version: '0.1.0',
  // Mends a model's slips in arguments, such as "3" for 3.
  repairArguments: true,
});

export type App = typeof app;
`;

const words = `import { defineModule, ToolError } from 'tenon-mcp';
import * as z from 'zod';
import type { App } from '../app.js';

export const words = defineModule<App>().tool(
  'count_words',
  {
    description: 'Count the words in a text',
    input: z.object({ text: z.string().describe('The text to count') }),
    output: z.object({ words: z.int() }),
  },
  ({ text }) => {
    const found = text.match(/\\S+/g);
    if (!found) throw new ToolError('The text is empty.');
    return { words: found.length };
  },
);
`;

const editing = `import { defineModule } from 'tenon-mcp';
import * as z from 'zod';
import type { App } from '../app.js';

export const editing = defineModule<App>()
  .resource('guide://style', { name: 'style', description: 'How to write' }, () => 'Prefer short words.')
  .prompt(
    'shorten',
    { description: 'Shorten a text', input: z.object({ text: z.string() }) },
    ({ text }) => \`Say this in fewer words: \${text}\`,
  );
`;

const server = `import { app } from './app.js';
import { editing } from './modules/editing.js';
import { words } from './modules/words.js';

export const server = app.add(words, editing);
`;

const main = (wantsHttp: string): string => `#!/usr/bin/env node
import { serveHttp } from 'tenon-mcp/node';
import { serveStdio } from 'tenon-mcp/stdio';
import { server } from './server.js';

if (${wantsHttp}) {
  const { HOST, PORT } = process.env;
  const http = await serveHttp(server, { host: HOST || '127.0.0.1', port: Number(PORT || ${defaultPort}) });
  console.log(\`Serving \${http.url}\`);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void http.close());
} else {
  await serveStdio(server);
}
`;

const test = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testClient } from 'tenon-mcp/testing';
import { server } from '../src/server.js';

test('counts words, and refuses an empty text', async (t) => {
  const client = await testClient(server);
  t.after(() => client.close());

  const counted = await client.callTool('count_words', { text: 'mortise and tenon' });
  assert.deepEqual(counted.structuredContent, { words: 3 });

  const refused = await client.callTool('count_words', { text: ' ' });
  assert.equal(refused.isError, true);
});
`;
