/** `tenon-mcp/compose`: what `server.mount` takes besides a server. */

export { type Provision, provider } from './compose/provider.js';
export { proxy } from './compose/proxy.js';
export type { SearchResult } from './compose/search/results.js';
export { type Searchable, type SearchableOptions, searchable } from './compose/search/searchable.js';
export { type Transformed, type Transforms, transform } from './compose/transform.js';
