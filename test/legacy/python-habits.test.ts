import { expect, test, vi } from 'vitest';
import { event, events, scripted } from './scripted-server.js';

test.each(['Bad Request: No valid session ID provided', 'No transport found for sessionId', 'Server not initialized'])(
  'a 400 with the text %j gets a new handshake',
  async (text) => {
    const disowning = () => new Response(text, { status: 400 });
    const { client, heard } = await scripted({
      'tools/call': ({ session }) => (session === 's1' ? disowning() : undefined),
      ping: disowning,
    });
    await client.callTool('work');
    expect(heard('tools/call').map(({ session }) => session)).toEqual(['s1', 's2']);
  },
);

test('a 400 about a session of another kind does not run its call again', async () => {
  const refusal = () => new Response('Booking saved, but the session is full', { status: 400 });
  const { client, heard } = await scripted({ 'tools/call': refusal });
  await expect(client.callTool('work')).rejects.toThrow('the session is full');
  expect(heard('tools/call')).toHaveLength(1);
});

test('a 400 that only mentions a session keeps it, and is reported', async () => {
  const refusal = () => Response.json({ detail: 'Rejected value for session_title' }, { status: 400 });
  const { client, heard } = await scripted({ 'tools/call': refusal });
  await expect(client.callTool('work')).rejects.toThrow('session_title');
  expect(heard('initialize')).toHaveLength(1);
});

test("a form's nullable fields and untyped choices are read as plain ones, and that is reported", async () => {
  const orNull = (schema: object) => ({ anyOf: [schema, { type: 'null' }], default: null, title: 'Field' });
  const properties = {
    age: { type: ['integer', 'null'] },
    wood: { type: ['string', 'null'], enum: ['oak', null] },
    note: orNull({ type: 'string' }),
    size: orNull({ type: 'string', enum: ['S', 'L'] }),
    tags: { type: 'array', items: { enum: ['a', 'b'] } },
  };
  const params = { message: 'More?', requestedSchema: { type: 'object', properties } };
  const onElicit = vi.fn((_: unknown) => ({ action: 'decline' as const }));
  const { client, diagnostics } = await scripted(
    {
      'tools/call': ({ message: { id } }) =>
        events(event({ id: 'q', method: 'elicitation/create', params }) + event({ id, result: { content: [] } })),
    },
    { onElicit },
  );
  await client.callTool('work');
  await vi.waitFor(() => expect(onElicit).toHaveBeenCalled());
  expect(Object(onElicit.mock.calls[0]?.[0]).requestedSchema.properties).toEqual({
    age: { type: 'integer' },
    wood: { type: 'string', enum: ['oak'] },
    note: { type: 'string', title: 'Field' },
    size: { type: 'string', enum: ['S', 'L'], title: 'Field' },
    tags: { type: 'array', items: { type: 'string', enum: ['a', 'b'] } },
  });
  expect(diagnostics).toContainEqual(expect.stringContaining('needed repair'));
});
