import type { Lazy } from '../loading/lazy.js';
import { messageOf } from '../protocol/errors.js';
import { ClientError } from './errors.js';

/** Waits for a part of the client. A failure is `closed`, so that no call goes on unchecked for want of that part. */
export async function loaded<Module>(module: Lazy<Module>): Promise<Module> {
  try {
    return await module();
  } catch (cause) {
    throw new ClientError('closed', `A part of the client could not be loaded: ${messageOf(cause)}`, { cause });
  }
}
