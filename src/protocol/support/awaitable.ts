export type Awaitable<Value> = Value | Promise<Value>;

/** Like `then`, but a value that is already there is used at once, with no promise in between. */
export function whenReady<Value, Result>(
  value: Awaitable<Value>,
  use: (value: Value) => Awaitable<Result>,
): Awaitable<Result> {
  return value instanceof Promise ? value.then(use) : use(value);
}
