/** `tenon-mcp/middleware`: ready-made middleware for `server.use`, and the parts that it is made of. */

export { deadline } from './middleware/deadline.js';
export { type Counter, type CounterOptions, counter } from './middleware/parts/counter.js';
export { type DefinitionSummary, definitionOf } from './middleware/parts/definition.js';
export { type RefusalOptions, refusal } from './middleware/parts/refusal.js';
export { replaying } from './middleware/parts/replaying.js';
export { onUse, type Serving, servingOf } from './middleware/parts/serving.js';
export { type RateLimitOptions, rateLimit } from './middleware/rate-limit.js';
export { type RequestLogEntry, requestLog } from './middleware/request-log.js';
export { type ResponseCacheOptions, responseCache } from './middleware/response-cache.js';
export type { Plain } from './middleware/settings.js';
