/** The key that `await using` calls. Unless a polyfill gives Safari the symbol, esbuild and Babel use the registered one. */
export function disposeKey(): typeof Symbol.asyncDispose {
  return Symbol.asyncDispose ?? Symbol.for('Symbol.asyncDispose');
}
