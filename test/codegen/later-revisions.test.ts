import { expect, test } from 'vitest';
import { assertSameMembers } from '../../codegen/bridge/absorbed.js';
import type { ExtensionOverlay } from '../../codegen/overlay.js';
import { type Definitions, refTo, type Schema } from '../../codegen/schema.js';
import { extensions } from '../../schema/extensions.js';
import { overlay } from '../../schema/overlay.js';
import { generateFrom, listTrees, message, object, smallSchema, text } from './small-schema.js';

const [today, next] = ['2026-07-28', '2097-03-01'];
const base = { ...overlay, httpStatusOfError: {} };
const twoRevisions = (later: Definitions, first: Definitions = {}) => ({
  [next]: smallSchema({}, later),
  [today]: smallSchema({}, first),
});
const withRequest = (name: string, method: string): Definitions => ({
  [`${name}Request`]: message(method, object({})),
  [`${name}Result`]: object({ resultType: text }),
  ClientRequest: { anyOf: [refTo('CallToolRequest'), refTo(`${name}Request`)] },
});

test("a renumbered error stops generation, until the overlay keeps the earlier peers' code", async () => {
  const busy = (code: number) => ({ BusyError: object({ code: { type: 'integer', const: code } }, 'code') });
  const schemas = twoRevisions(busy(-32031), busy(-32030));
  await expect(generateFrom(schemas)).rejects.toThrow(`add { name: "Busy", code: -32030, since: "${next}" }`);

  const errorCodes = [{ name: 'Busy', code: -32030, since: next }];
  const { files } = await generateFrom(schemas, { overlay: { ...base, errorCodes } });
  expect(files['constants.ts']).toContain('Busy: -32030');
});

test('a revision that drops server/discover stops generation', async () => {
  const schemas = twoRevisions({}, withRequest('Discover', 'server/discover'));
  await expect(generateFrom(schemas)).rejects.toThrow(`${next} has no server/discover`);
});

test('a revision that requires more of the envelope stops generation', async () => {
  const members = { method: text, sessionId: text };
  const requiring = (...names: string[]) => ({ JSONRPCRequest: object(members, ...names) });
  const schemas = twoRevisions(requiring('method', 'sessionId'), requiring('method'));
  await expect(generateFrom(schemas)).rejects.toThrow(`${next} requires JSONRPCRequest.sessionId`);
});

test("a revision that takes an extension's method into the core stops generation", async () => {
  const loaded = Object.entries(extensions).map(([name, each]) => ({ name, overlay: each, definitions: {} }));
  const generated = generateFrom(twoRevisions(withRequest('GetTask', 'tasks/get')), { extensions: loaded });
  await expect(generated).rejects.toThrow('add `leftToExtension: true` to "tasks/get"');
});

test('params that became a union keep their mirrored header', async () => {
  const params = object({ _meta: refTo('RequestMetaObject'), name: text, arguments: { type: 'object' } }, 'name');
  const CallToolRequest = message('tools/call', refTo('CallParams'));
  const union = {
    ByName: params,
    ById: object({ mode: { const: 'id' }, id: text }, 'mode', 'id'),
    CallParams: { anyOf: [refTo('ByName'), refTo('ById')] },
  };
  const schemas = twoRevisions({ CallToolRequest, ...union }, { CallToolRequest, CallParams: params });
  const { files } = await generateFrom(schemas, { overlay: { ...base, merged: { '/CallParams': params } } });
  expect(files[`${next}/server.ts`]).toContain('nameHeader: "name"');
});

test('a definition that is checked often is still written as code under a new name', async () => {
  const calling = (name: string): Definitions => ({
    CallToolRequest: message('tools/call', refTo(name)),
    [name]: object({ name: text, arguments: { type: 'object' } }),
  });
  const { files } = await generateFrom(twoRevisions(calling('Invocation'), calling('CallToolRequestParams')));
  expect(files[`${next}/checks/server.ts`]).toContain('function checkInvocation(');
});

test('a new kind of result is warned of', async () => {
  const answering = (...names: string[]) => ({
    UnchangedResult: object({ resultType: { type: 'string', const: 'unchanged' } }, 'resultType'),
    CallToolResultResponse: object({ result: { anyOf: names.map(refTo) } }, 'result'),
  });
  const schemas = twoRevisions(answering('CallToolResult', 'UnchangedResult'), answering('CallToolResult'));
  const { warnings } = await generateFrom(schemas);
  expect(warnings.filter((warning) => warning.includes('answered with'))).toEqual([
    expect.stringContaining(`${next}: "tools/call" may also be answered with UnchangedResult`),
  ]);
});

test('a field of the filter is said to opt in to nothing, unless the overlay says that it is a new name', async () => {
  const changed = {
    ChangedNotification: message('notifications/tools/list_changed', object({})),
    ServerNotification: { anyOf: [refTo('ChangedNotification')] },
  };
  const filtered = (field: string) => ({ ...changed, SubscriptionFilter: object({ [field]: { type: 'boolean' } }) });
  const schemas = twoRevisions(filtered('tools'), filtered('toolsListChanged'));
  const moved = { 'SubscriptionFilter.toolsListChanged': 'tools' };
  const unused = expect.stringContaining('SubscriptionFilter.tools opts in to nothing');
  expect((await generateFrom(schemas)).warnings).toContainEqual(unused);
  expect((await generateFrom(schemas, { overlay: { ...base, moved } })).warnings).not.toContainEqual(unused);
});

test('no value is asked for the members of an object that was a text', async () => {
  const watching = (items: Schema) => ({
    ...withRequest('Watch', 'things/watch'),
    WatchResult: object({ resultType: text, watched: { type: 'array', items } }),
  });
  const schemas = twoRevisions(watching(object({ uri: text }, 'uri')), watching(text));
  const merged = { '/WatchResult/properties/watched/items': text };
  const { files } = await generateFrom(schemas, { overlay: { ...base, merged } });
  expect(files['gaps.ts']).not.toContain('"member": "uri"');
});

test("an extension's filter field and capability stop generation in the core, until the overlay has their lines", async () => {
  const loaded = [{ name: 'tasks', overlay: extensions.tasks as ExtensionOverlay, definitions: {} }];
  const offering = (more: Definitions) =>
    object({ tools: { type: 'object' }, extensions: { type: 'object' }, ...more });
  const schemas = twoRevisions(
    {
      SubscriptionFilter: object({ taskIds: { type: 'array', items: text } }),
      ServerCapabilities: offering({ tasks: { type: 'object' } }),
    },
    { SubscriptionFilter: object({}), ServerCapabilities: offering({}) },
  );
  const declared = 'extensions.io.modelcontextprotocol/tasks';
  await expect(generateFrom(schemas, { extensions: loaded })).rejects.toThrow(
    `Add "SubscriptionFilter.taskIds" to \`definitions.leftOut\`. Under \`moved\`, add "*.${declared}": "tasks".`,
  );

  const definitions = { ...base.definitions, leftOut: ['SubscriptionFilter.taskIds'] };
  const moved = { [`*.${declared}`]: 'tasks' };
  const { files } = await generateFrom(schemas, { extensions: loaded, overlay: { ...base, definitions, moved } });
  expect(files['gaps.ts']).toContain('"movesOut"');
});

test("generation stops where the core's version of an extension's type has other required members", async () => {
  const definitions = { Task: object({ taskId: text, updatedAt: text, note: text }, 'taskId', 'updatedAt') };
  const loaded = { name: 'tasks', overlay: extensions.tasks as ExtensionOverlay, definitions };
  const compared = (Task: Schema) => {
    const warnings: string[] = [];
    const taken = { Task, GetTaskRequest: message('tasks/get', object({})) };
    assertSameMembers(loaded, { modern: [{ revision: next, definitions: taken }] } as never, (text) =>
      warnings.push(text),
    );
    return warnings;
  };
  expect(compared(definitions.Task)).toEqual([]);
  expect(compared(object({ taskId: text, updatedAt: text }))).toEqual([expect.stringContaining('differ in note.')]);
  expect(() => compared(object({ taskId: text, changedAt: text, note: text }))).toThrow(
    'differ in updatedAt, changedAt',
  );
});

test('a member that goes as another of its type comes is warned of, until the overlay joins them', async () => {
  const holding = (members: Definitions) => ({ Note: object({ style: object(members) }) });
  const schemas = twoRevisions(holding({ color: text, size: { type: 'integer' } }), holding({ colour: text }));
  const lines = 'add "Note.style.colour": "style.color" under `moved`';
  expect((await generateFrom(schemas)).warnings).toEqual([expect.stringContaining(lines)]);

  for (const settled of [{ moved: { 'Note.style.colour': 'style.color' } }, { dropped: ['*.style.colour'] }]) {
    expect((await generateFrom(schemas, { overlay: { ...base, ...settled } })).warnings).toEqual([]);
  }
});

test('several members are each paired with their namesake, even in a type that is renamed too', async () => {
  const flag = { type: 'boolean' };
  const holding = (type: string, members: Definitions) => ({
    Note: object({ hints: refTo(type) }),
    [type]: object(members),
  });
  const before = holding('Hints', { boldHint: flag, hiddenHint: flag });
  for (const type of ['Hints', 'Looks']) {
    const schemas = twoRevisions(holding(type, { bold: flag, hidden: flag }), before);
    const moved = { 'Hints.boldHint': 'bold', 'Hints.hiddenHint': 'hidden' };
    const { warnings } = await generateFrom(schemas);
    expect(warnings).toEqual(
      Object.entries(moved).map(([key, place]) => expect.stringContaining(`"${key}": "${place}"`)),
    );
    expect((await generateFrom(schemas, { overlay: { ...base, moved } })).warnings).toEqual([]);
  }
});

test('a member with listed values is not thought to have moved to one that takes any text', async () => {
  const level = { type: 'string', enum: ['low', 'high'] };
  const { warnings } = await generateFrom(
    twoRevisions({ Note: object({ locale: text }) }, { Note: object({ level }) }),
  );
  expect(warnings).toEqual([]);
});

test("a change to an error's shape is warned of", async () => {
  const failing = (data: Schema) => ({ BusyError: object({ code: { type: 'integer', const: -32030 }, data }) });
  const { warnings } = await generateFrom(twoRevisions(failing(object({ reason: text }, 'reason')), failing({})));
  expect(warnings).toEqual([expect.stringContaining(`${next} changes BusyError`)]);
});

test('a new param of a request is warned of, until the overlay says whether it may be left out', async () => {
  const members = { _meta: refTo('RequestMetaObject'), name: text, arguments: { type: 'object' } };
  const calling = (more: Definitions) => ({
    CallToolRequest: message('tools/call', object({ ...members, ...more }, 'name')),
  });
  const schemas = twoRevisions(calling({ dryRun: { type: 'boolean' } }));
  const lines = 'add "CallToolRequestParams.dryRun" to `indispensable`';
  expect((await generateFrom(schemas)).warnings).toEqual([expect.stringContaining(lines)]);

  const methods = { 'tools/call': { ...base.methods['tools/call'], dispensable: ['dryRun'] } };
  for (const settled of [{ indispensable: ['*.dryRun'] }, { methods }]) {
    expect((await generateFrom(schemas, { overlay: { ...base, ...settled } })).warnings).toEqual([]);
  }
  expect((await generateFrom(twoRevisions({}, calling({ dryRun: { type: 'boolean' } })))).warnings).toEqual([]);
});

test('a new method is given a line to paste, and is told what would route it with the resource that it names', async () => {
  const writing = {
    WriteResourceRequest: message('resources/write', object({ uri: text }, 'uri')),
    WriteResourceResult: object({}),
    ClientRequest: { anyOf: [refTo('CallToolRequest'), refTo('WriteResourceRequest')] },
    ServerCapabilities: object({ tools: object({}), resources: object({ write: { type: 'boolean' } }) }),
  };
  const { warnings } = await generateFrom(twoRevisions(writing));
  expect(warnings).toEqual([
    expect.stringMatching(/"resources\/write": { capability: \["resources","write"\] }.*nameHeader: "uri"/),
  ]);
});

test("a new notification's line has the flag that promises it", async () => {
  const changing = {
    GroupsChangedNotification: message('notifications/groups/list_changed', object({})),
    ServerNotification: { anyOf: [refTo('GroupsChangedNotification')] },
    ServerCapabilities: object({ tools: object({}), groups: object({ listChanged: { type: 'boolean' } }) }),
  };
  const { warnings } = await generateFrom(twoRevisions(changing));
  expect(warnings).toEqual([expect.stringContaining('{ capability: ["groups","listChanged"] }')]);
});

test('a capability that has gone is not taken to have moved to an unlike name', async () => {
  const declaring = (name: string) => ({ ClientCapabilities: object({ elicitation: object({}), [name]: object({}) }) });
  const warningsOn = async (name: string) =>
    (await generateFrom(twoRevisions(declaring(name), declaring('roots')))).warnings;
  expect(await warningsOn('partialResults')).toEqual([]);
  expect(await warningsOn('workspaceRoots')).toEqual([expect.stringContaining('"workspaceRoots" under `moved`')]);
});

test('a new error is said not to be sent by Tenon itself', async () => {
  const BusyError = object({ code: { type: 'integer', const: -32030 } }, 'code');
  const { warnings } = await generateFrom(twoRevisions({ BusyError }));
  expect(warnings).toContainEqual(expect.stringContaining(`${next} adds the errors Busy.`));
});

test('a new param of a list warns, until the overlay says whether mounts get it', async () => {
  const ListTreesRequest = message('trees/list', object({ cursor: text, ifNoneMatch: text }));
  const schemas = twoRevisions({ ...listTrees, ListTreesRequest }, listTrees);
  const undecided = expect.stringContaining('"ifNoneMatch" is a new param of a list');
  expect((await generateFrom(schemas)).warnings).toContainEqual(undecided);
  const { warnings } = await generateFrom(schemas, { overlay: { ...base, passedToMounts: { ifNoneMatch: false } } });
  expect(warnings).not.toContainEqual(undecided);
});

test("a `merged` line that takes the type from a list's items stops generation", async () => {
  const trees: Schema = { type: 'array', items: { anyOf: [refTo('Tree'), refTo('Shrub')] } };
  const later = {
    ...listTrees,
    Shrub: object({ height: text }, 'height'),
    ListTreesResult: object({ trees }, 'trees'),
  };
  const merged = { '/ListTreesResult/properties/trees': trees };
  await expect(generateFrom(twoRevisions(later, listTrees), { overlay: { ...base, merged } })).rejects.toThrow(
    'let ListTreesResult.trees keep its type',
  );
});
