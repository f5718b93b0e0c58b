import { assertSpareFiles } from './spare-files.js';

/** Gives the value directly once it has been made, and a promise of it until then. */
export type Lazy<Value> = () => Value | Promise<Value>;

/** `instanceof` misses an async function's promise where a library such as zone.js has replaced the global class. */
export function isPromise<Value>(value: Value | Promise<Value>): value is Promise<Value> {
  return typeof (value as Promise<Value> | undefined)?.then === 'function';
}

/** Makes something on first use and keeps it. What could not be made is tried again by the next use. */
export function lazy<Value extends object>(make: () => Value | Promise<Value>): Lazy<Value> {
  let kept: Value | Promise<Value> | undefined;
  const keep = (made?: Value): void => {
    kept = made;
  };
  return () => {
    if (kept) return kept;
    kept = make();
    if (isPromise(kept)) kept.then(keep, () => keep());
    return kept;
  };
}

/** Like `then`, but a value that is already there is used at once, with no promise in between. */
export function whenReady<Value, Result>(
  value: Value | Promise<Value>,
  use: (value: Value) => Result | Promise<Result>,
): Result | Promise<Result> {
  return isPromise(value) ? value.then(use) : use(value);
}

/** Every module that is loaded on first use. Loading one may add more, as it declares its own lazy modules. */
export const lazyModules = new Set<Lazy<object>>();

/** `lazy` for an `import()`. Call it at the top of a module, so that a long-lived server can load it ahead. */
export function lazyModule<Module extends object>(load: () => Promise<Module>): Lazy<Module> {
  const module = lazy(async () => {
    assertSpareFiles();
    return load();
  });
  lazyModules.add(module);
  return module;
}
