import { isPromise, type Lazy, lazyModule } from '../loading/lazy.js';
import { messageOf } from '../protocol/errors.js';
import { ClientError } from './errors.js';

/** `lazyModule` for the client. A failure is of kind `closed`, which fails the call instead of letting it go unchecked. */
export function lazyPart<Module extends object>(load: () => Promise<Module>): Lazy<Module> {
  const module = lazyModule(load);
  return () => {
    const loading = module();
    return isPromise(loading) ? loading.catch(throwUnloaded) : loading;
  };
}

function throwUnloaded(cause: unknown): never {
  const remedy = 'ServiceWorkerGlobalScope' in globalThis ? '. A service worker must be bundled into one file' : '';
  throw new ClientError('closed', `A part of the client could not be loaded: ${messageOf(cause)}${remedy}`, { cause });
}
