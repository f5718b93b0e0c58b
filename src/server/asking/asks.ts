/** What a server loads once it asks its client for something. */
export { inputTables } from '../../../generated/inputs.js';
export { replay } from './replay.js';
export { Retries } from './retries.js';
