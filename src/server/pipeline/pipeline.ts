import type { JsonRecord } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { RequestRow } from '../../protocol/table.js';
import type { Outcome } from './outcome.js';
import type { Round } from './round.js';

/** Serves a request whose params have been checked: a method's handler, or a stage with all that is inside it. */
export type Step<Params = JsonRecord> = (params: Params, round: Round) => Awaitable<Outcome>;

/** A method, and the handler at the end of its stages. */
export interface Route {
  readonly row: RequestRow;
  readonly handle: Step;
  /** Where the handler comes from: Tenon itself, the server's author, or a server that is mounted on this one. */
  readonly origin: 'builtIn' | 'added' | 'borrowed';
  /** The row is in no revision's table, so it is the same under them all. */
  readonly isCustom?: boolean;
  /** It hears a notification, and its result goes nowhere. */
  readonly isNotification?: boolean;
}

/**
 * Where stages stand, outermost first. Those in one place run in the order they were added.
 * - `prepare` adds to the round.
 * - `check` validates the result.
 * - `wrap` may refuse, answer, or change the result.
 * - `route` may have the request served elsewhere than by the handler.
 */
const places = ['prepare', 'check', 'wrap', 'route'] as const;

export interface Stage {
  readonly name: string;
  readonly place: (typeof places)[number];
  /** Called once for each route, not for each request. A stage that has no part in a route gives `next` back. */
  wrap(route: Route, next: Step): Step;
}

/** One server's stages, and the step that they make of each route. */
export class Pipeline {
  /** Each request sets this, and stopping the server's extensions clears it. */
  isUsed = false;
  readonly #stages: Stage[] = [];
  readonly #steps = new Map<Route, Step>();

  add(stage: Stage): void {
    this.#stages.push(stage);
    this.#stages.sort((one, other) => places.indexOf(one.place) - places.indexOf(other.place));
    this.#steps.clear();
  }

  /** How many stages have this name. */
  count(name: string): number {
    return this.#stages.filter((stage) => stage.name === name).length;
  }

  run(route: Route, params: JsonRecord, round: Round): Awaitable<Outcome> {
    this.isUsed = true;
    return (this.#steps.get(route) ?? this.#compose(route))(params, round);
  }

  #compose(route: Route): Step {
    const step = this.#stages.reduceRight((next, stage) => stage.wrap(route, next), route.handle);
    this.#steps.set(route, step);
    return step;
  }
}
