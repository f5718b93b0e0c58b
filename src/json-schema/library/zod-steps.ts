/*
 * Hooks around each step of zod's parsing, for two things that would end the process. They change no verdict.
 * - zod starts refinements together, but awaits some of them in turn and drops others, as when a later alternative of
 *   a union fits. One that rejects meanwhile needs a handler.
 * - It keeps an issue for each of a million strings that are no URL, until it is out of memory.
 */
import { isPromise } from '../../loading/lazy.js';
import { isContainer } from '../json.js';
import { mostIssues } from '../validator.js';
import type { Zod } from './zod.js';
import { childrenOf, type Zod3 } from './zod3.js';

type Step = (first: never, second: never) => unknown;

/** What the steps of one parse of zod 3 share. Each alternative of a union has its own issues. */
interface Zod3Input {
  readonly parent?: { readonly common: { readonly issues: unknown[]; readonly contextualErrorMap?: unknown } };
}

/**
 * The options of a parse that stops early. zod 3 passes only `errorMap` on to its steps, so this map, which changes no
 * message, is how they recognise such a parse.
 */
export const stoppingEarly = {
  abortEarly: true,
  stopsAtAnyFault: true,
  errorMap: (_: unknown, { defaultError }: { defaultError: string }): { message: string } => ({
    message: defaultError,
  }),
};

const watched = /* @__PURE__ */ new WeakSet<object>();
/** The parses, and the values being checked, in which some step has given a promise. */
const waiting = /* @__PURE__ */ new WeakSet<object>();

/** @param parts Schemas and checks of zod 4. */
export function watchZod(parts: readonly Zod[]): void {
  for (const { _zod: part } of parts) {
    if (watched.has(part)) continue;
    watched.add(part);
    if (part.run) part.run = handled(part.run.bind(part), (_, parse) => parse);
    if (part.check) part.check = handled(part.check.bind(part), (payload) => payload);
  }
}

/** Watches a schema of zod 3, and all within it. */
export function watchZod3(schema: Zod3): Zod3 {
  if (watched.has(schema)) return schema;
  watched.add(schema);
  const parse = handled(schema._parse.bind(schema), ({ parent }: Zod3Input) => parent?.common);
  schema._parse = (input, unused) => {
    const common = (input as Zod3Input).parent?.common;
    const hasEnough = common?.contextualErrorMap === stoppingEarly.errorMap && common.issues.length >= mostIssues;
    return hasEnough ? { status: 'aborted' } : parse(input, unused);
  };
  // A lazy schema may make a new one for each value.
  const { getter } = schema._def;
  if (getter) schema._def.getter = () => watchZod3(getter());
  for (const child of childrenOf(schema)) watchZod3(child);
  return schema;
}

/** @param scopeOf Gives, from the same arguments, an object that the step shares with those around it. */
function handled(step: Step, scopeOf: Step): Step {
  return (first, second) => {
    const scope = scopeOf(first, second);
    if (!isContainer(scope)) return step(first, second);
    let result: unknown;
    try {
      result = step(first, second);
    } catch (error) {
      // If an earlier step gave a promise, a throw would leave that unawaited, so the error becomes a rejection.
      if (!waiting.has(scope)) throw error;
      result = Promise.reject(error);
    }
    if (isPromise(result)) {
      waiting.add(scope);
      result.then(undefined, () => {});
    }
    return result;
  };
}
