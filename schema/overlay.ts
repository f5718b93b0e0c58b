import type { Overlay } from '../codegen/overlay.js';

const sharedOptions = ['replay', 'singleUse', 'scopes', 'tags'];
/** A host that reads only a tool's `content` must still see its structured value. */
const structureAsText = { from: 'structuredContent', asText: true, value: [] } as const;

export const overlay: Overlay = {
  firstModernRevision: '2026-07-28',
  firstPrimingRevision: '2025-11-25',

  methods: {
    'server/discover': { capability: [], readOnly: true },
    'subscriptions/listen': { capability: [], readOnly: true },
    'tools/list': { capability: ['tools'], readOnly: true, key: 'name' },
    'tools/call': { capability: ['tools'], nameHeader: 'name', paramHeaders: 'arguments' },
    'resources/list': { capability: ['resources'], readOnly: true, key: 'uri' },
    'resources/templates/list': { capability: ['resources'], readOnly: true, key: 'uriTemplate' },
    'resources/read': { capability: ['resources'], readOnly: true, nameHeader: 'uri' },
    'prompts/list': { capability: ['prompts'], readOnly: true, key: 'name' },
    'prompts/get': { capability: ['prompts'], readOnly: true, nameHeader: 'name' },
    'completion/complete': { capability: ['completions'], readOnly: true },

    'elicitation/create': { capability: ['elicitation'] },
    // A client is free to ignore `includeContext`.
    'sampling/createMessage': { capability: ['sampling'], dispensable: ['includeContext'] },
    'roots/list': { capability: ['roots'], readOnly: true },

    'notifications/cancelled': { capability: [] },
    'notifications/progress': { capability: [] },
    'notifications/message': { capability: ['logging'] },
    'notifications/subscriptions/acknowledged': { capability: [] },
    'notifications/tools/list_changed': { capability: ['tools', 'listChanged'], filter: 'toolsListChanged' },
    'notifications/prompts/list_changed': { capability: ['prompts', 'listChanged'], filter: 'promptsListChanged' },
    'notifications/resources/list_changed': {
      capability: ['resources', 'listChanged'],
      filter: 'resourcesListChanged',
    },
    'notifications/resources/updated': {
      capability: ['resources', 'subscribe'],
      filter: 'resourceSubscriptions',
      filterBy: 'uri',
    },

    // Only in the handshake revisions.
    initialize: { capability: [] },
    ping: { capability: [], readOnly: true, result: 'EmptyResult' },
    'logging/setLevel': { capability: ['logging'], result: 'EmptyResult' },
    'resources/subscribe': { capability: ['resources', 'subscribe'], result: 'EmptyResult' },
    'resources/unsubscribe': { capability: ['resources', 'subscribe'], result: 'EmptyResult' },
    'tasks/get': { capability: ['tasks'], readOnly: true },
    'tasks/result': { capability: ['tasks'], readOnly: true },
    'tasks/list': { capability: ['tasks', 'list'], readOnly: true, key: 'taskId' },
    'tasks/cancel': { capability: ['tasks', 'cancel'] },
    'notifications/initialized': { capability: [] },
    'notifications/roots/list_changed': { capability: ['roots', 'listChanged'] },
    'notifications/elicitation/complete': { capability: [] },
    'notifications/tasks/status': { capability: [] },
  },

  // Whatever was parsed from JSON is JSON, and a check that recursed into it could overflow the stack.
  checkedAs: { JSONValue: {}, JSONObject: { type: 'object' }, JSONArray: { type: 'array' } },
  // An answer is checked when it is read, against its question. An answer that nobody asked for is ignored.
  checkedWhenRead: ['InputResponses'],
  checkedOften: ['CallToolRequestParams', 'RequestMetaObject', 'Implementation', 'CallToolResult', 'TextContent'],
  merged: {},
  supplied: {
    // A result with no cache hints must not be cached.
    '*.ttlMs': { value: 0 },
    '*.cacheScope': { value: 'private' },
    'CallToolResult.content': structureAsText,
    'ToolResultContent.content': structureAsText,
  },
  moved: {},
  indispensable: [
    ...['CallToolRequestParams.arguments', 'GetPromptRequestParams.arguments', 'ElicitResult.content'],
    ...['CallToolResult.content', 'CallToolResult.structuredContent', 'CallToolResult.isError', 'Tool.outputSchema'],
    ...['ToolResultContent.isError', 'ReadResourceResult.contents', 'GetPromptResult.messages', 'Annotations.audience'],
    ...['ToolResultContent.content', 'InputRequiredResult.inputRequests', 'InputRequiredResult.requestState'],
    ...['CallToolRequestParams.inputResponses', 'CallToolRequestParams.requestState'],
    ...['CancelledNotificationParams.requestId', 'RequestMetaObject.io.modelcontextprotocol/protocolVersion'],
    'NotificationMetaObject.io.modelcontextprotocol/subscriptionId',
  ],
  dropped: [],
  passedToMounts: {},
  substitutes: {},

  errorCodes: [
    { name: 'ParseError', code: -32700, until: '2025-11-25' },
    { name: 'InvalidRequest', code: -32600, until: '2025-11-25' },
    { name: 'MethodNotFound', code: -32601, until: '2025-11-25' },
    { name: 'InvalidParams', code: -32602, until: '2025-11-25' },
    { name: 'InternalError', code: -32603, until: '2025-11-25' },
    { name: 'InvalidToolArguments', code: -32602, until: '2025-06-18' },
    { name: 'ResourceNotFound', code: -32002, until: '2025-11-25' },
  ],
  httpStatusOfError: {
    ParseError: 400,
    InvalidRequest: 400,
    MethodNotFound: 404,
    HeaderMismatch: 400,
    MissingRequiredClientCapability: 400,
    UnsupportedProtocolVersion: 400,
  },
  logLevels: ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'],

  identity: {
    reserved: [
      ...['instructions', 'capabilities', 'cache', 'pageSize', 'logger', 'onError', 'validator', 'auth'],
      ...['toJsonSchema', 'repairArguments', 'identified', 'mapError'],
      ...['extensions', 'subscriptions', 'secret', 'store', 'bus', 'revisions', 'limits'],
    ],
    leftOut: [],
  },

  definitions: {
    reserved: {
      Tool: [...sharedOptions, 'input', 'output', 'repairArguments', 'task'],
      Prompt: [...sharedOptions, 'input', 'complete'],
      Resource: [...sharedOptions, 'cache', 'complete', 'authorize', 'list'],
    },
    leftOut: [],
  },

  facts: {
    prefix: 'io.modelcontextprotocol/',
    given: {
      headers: { type: 'Readonly<Record<string, string | undefined>>', empty: 'emptyObject' },
      remoteAddress: { type: 'string' },
      subject: { type: 'string' },
      issuer: { type: 'string' },
      clientId: { type: 'string' },
      claims: { type: 'Readonly<Record<string, unknown>>', empty: 'emptyObject' },
      scopes: { type: 'readonly string[]', empty: 'emptyList' },
      // These two are params as well, but the runtime unseals and checks them first.
      inputResponses: { type: 't.InputResponses', empty: 'emptyObject' },
      requestState: { type: 'string' },
    },
    empty: { protocolVersion: 'modernRevisions[0]', clientCapabilities: 'emptyObject' },
    renamed: {},
    reserved: [
      ...['facts', 'header', 'request', 'signal', 'isCancelled', 'reportProgress', 'locals', 'server'],
      ...['log', 'debug', 'info', 'warning', 'error', 'logger'],
      ...['elicit', 'elicitUrl', 'sample', 'listRoots', 'once', 'startTask', 'ask', 'notify'],
      ...['constructor', 'then', 'toJSON', 'toString', 'valueOf'],
    ],
  },
};
