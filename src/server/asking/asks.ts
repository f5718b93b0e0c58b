/** What a server loads once it asks its client for something. */
export { asksOf } from '../pipeline/questions.js';
export { replay } from './replay.js';
export { Retries } from './retries.js';
