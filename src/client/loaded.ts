import type { Lazy } from '../loading/lazy.js';
import { messageOf } from '../protocol/errors.js';
import { ClientError } from './errors.js';

/** Loads a lazy module. A failure is of kind `closed`, which fails the call instead of letting it go unchecked. */
export async function loaded<Module>(module: Lazy<Module>): Promise<Module> {
  try {
    return await module();
  } catch (cause) {
    throw new ClientError('closed', `A part of the client could not be loaded: ${messageOf(cause)}`, { cause });
  }
}
