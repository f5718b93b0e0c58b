/** The methods that are loaded when one of them is first called, since many servers have only tools. */

export { complete } from './completion.js';
export { listResources, readResource } from './read-resources.js';
