/** A program written for the first release. It must compile, and do the same, after every made-up revision. */
import { defineServer, inputRequired } from 'tenon-mcp';
import { connect, type Target } from 'tenon-mcp/client';
import type { CallToolResult, ContentBlock, Revision } from 'tenon-mcp/protocol';
import { tasks } from 'tenon-mcp/tasks';
import { clientTasks } from 'tenon-mcp/tasks/client';

const sound: ContentBlock = { type: 'audio', data: 'AA==', mimeType: 'audio/wav' };
const question = {
  messages: [{ role: 'user' as const, content: { type: 'text' as const, text: 'Hi' } }],
  maxTokens: 9,
};
const form = { type: 'object', properties: { ok: { type: 'boolean' } }, required: ['ok'] } as const;

export function todaysServer() {
  const server = defineServer({
    name: 'today',
    version: '1',
    title: 'Today',
    icons: [{ src: 'https://example.com/a.png', theme: 'dark' }],
    secret: 'a secret of more than thirty-two bytes',
    subscriptions: true,
    extensions: [tasks()],
  });
  return server
    .tool('text', { title: 'Text', description: 'Says hello' }, () => ({
      content: [{ type: 'text', text: 'hello', annotations: { audience: ['user'], priority: 0.5 } }],
    }))
    .tool('audio', {}, () => ({ content: [sound] }))
    .tool('count', { output: { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] } }, () => ({
      n: 1,
    }))
    .tool('facts', {}, (_, ctx) => `${ctx.clientInfo?.name.trim()} ${ctx.clientCapabilities.elicitation !== undefined}`)
    .tool('report', {}, async (_, ctx) => {
      await ctx.reportProgress(1, 2, 'half');
      await ctx.info('working');
      return 'reported';
    })
    .tool('roots', { replay: true }, async (_, ctx) =>
      (await ctx.listRoots('r')).roots.map(({ uri }) => uri.trim()).join(),
    )
    .tool('sample', { replay: true }, async (_, ctx) => (await ctx.sample('s', question)).model.trim())
    .tool(
      'elicit',
      { replay: true },
      async (_, ctx) => (await ctx.elicit('e', { message: 'Sure?', schema: form })).action,
    )
    .tool('ask', {}, (_, { inputResponses }) =>
      inputResponses.it
        ? JSON.stringify(inputResponses.it)
        : inputRequired({
            inputRequests: {
              it: {
                method: 'elicitation/create',
                params: { message: 'Well?', requestedSchema: { type: 'object', properties: {} } },
              },
            },
          }),
    )
    .tool('task', { task: 'optional' }, async (_, ctx) => {
      await ctx.startTask();
      return { content: [sound] };
    })
    .tool('touch', {}, async () => {
      await server.notify.promptsListChanged();
      await server.notify.resourceUpdated('note://one');
      return 'touched';
    })
    .prompt('greet', { description: 'Greets' }, () => 'Hello')
    .resource('note://one', { name: 'one', mimeType: 'text/plain' }, () => 'One')
    .resource('note://by/{id}', { name: 'any', complete: { id: () => ['a', 'b'] } }, ({ id }) => `Note ${id}`);
}

/** A failure, as a value that can be compared. */
export const failure = (error: Error) => `failed: ${error.message}`;

/** Uses all of a server, under the revision if one is given. Gives what each step came to, and every message that passed. */
export async function exercise(target: Target, protocolVersion?: Revision) {
  const wire: string[] = [];
  const client = await connect(target, {
    protocolVersion,
    clientInfo: { name: 'caller', version: '1' },
    extensions: [clientTasks()],
    strict: true,
    onMessage: (direction, text) => wire.push(`{"${direction}":${text}}`),
    onListRoots: () => ({ roots: [{ uri: 'file:///a' }] }),
    onSample: ({ maxTokens }) => ({
      role: 'assistant',
      model: `m${maxTokens.toFixed()}`,
      content: { type: 'text', text: 'Yo' },
    }),
    onElicit: ({ message }) => ({ action: 'accept', content: { ok: message.length > 0 } }),
  });
  const said = ({ content }: CallToolResult) =>
    content.map((block) => (block.type === 'text' ? block.text : block.type));
  const call = (name: string) => async () => said(await client.callTool(name));

  const steps: Record<string, () => Promise<unknown>> = {
    identity: async () => client.serverInfo?.name.trim(),
    tools: async () =>
      (await client.listTools()).map(({ name, title, description }) =>
        [name.trim(), title, description?.trim()].join(),
      ),
    ...Object.fromEntries(
      ['text', 'audio', 'count', 'facts', 'roots', 'sample', 'elicit', 'ask'].map((name) => [name, call(name)]),
    ),
    async progress() {
      const heard: string[] = [];
      await client.callTool('report', {}, { onProgress: ({ progress }) => heard.push(progress.toFixed()) });
      return heard;
    },
    async log() {
      const heard: unknown[] = [];
      await client.callTool('report', {}, { logLevel: 'info', onLog: ({ level }) => heard.push(level) });
      return heard;
    },
    prompts: async () => (await client.listPrompts()).map(({ name }) => name.trim()),
    prompt: async () =>
      (await client.getPrompt('greet')).messages.map(({ role, content }) => `${role} ${content.type}`),
    resources: async () => (await client.listResources()).map(({ name, uri }) => `${name.trim()} ${uri.trim()}`),
    templates: async () => (await client.listResourceTemplates()).map(({ uriTemplate }) => uriTemplate.trim()),
    read: async () => (await client.readResource('note://by/7')).contents.map((each) => 'text' in each && each.text),
    async complete() {
      const ref = { type: 'ref/resource', uri: 'note://by/{id}' } as const;
      return (await client.request('completion/complete', { ref, argument: { name: 'id', value: '' } })).completion
        .values;
    },
    task: call('task'),
    async changes() {
      const changes = await client.listen({ promptsListChanged: true, resourceSubscriptions: ['note://one'] });
      await client.callTool('touch');
      const heard: string[] = [];
      for await (const { method } of changes) {
        heard.push(method);
        if (method === 'notifications/resources/updated') break;
      }
      return heard;
    },
  };
  const outcomes: Record<string, unknown> = {};
  let messages: string[] = [];
  for (const [name, step] of Object.entries(steps)) {
    // From here on, the messages depend on timing: how often a task is polled, and when a stream ends.
    if (name === 'task') messages = [...wire];
    outcomes[name] = await step().catch(failure);
  }
  await client.close();
  return { outcomes, messages };
}
