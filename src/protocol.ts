/** `tenon-mcp/protocol`: the protocol's types, validators and method tables, with no runtime. Runs in browsers too. */

export { type ClientNotifications, type ClientRequests, clientTables } from '../generated/client.js';
export { errorCodes, metaKeys } from '../generated/constants.js';
export { inputTables } from '../generated/inputs.js';
export {
  type LegacyRevision,
  legacyRevisions,
  type ModernRevision,
  modernRevisions,
  type Revision,
} from '../generated/revisions.js';
export { type ServerRequests, serverTables } from '../generated/server.js';
// Keep this the only `export *`: a new revision's type could clash with a second one, but never with a named export.
export type * from '../generated/types.js';
export * as validate from '../generated/validate.js';
export { describeIssues, type Issue, issuesOf, type Validation, type Validator, validator } from './protocol/issues.js';
export { keywordChecks } from './protocol/keyword-checks.js';
export type {
  Check,
  CheckError,
  ClientTable,
  NotificationRow,
  ParamsOf,
  RequestRow,
  ResultOf,
  ServerTable,
} from './protocol/table.js';
export { type ParsedMessage, parseMessage } from './protocol/wire/parse-message.js';
