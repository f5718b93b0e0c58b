import { errorCodes } from '../../../generated/constants.js';
import { McpError, messageOf } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import { backgroundTimer, longestPauseMs, outagePause } from '../../protocol/support/timers.js';
import { type Announcer, listChange } from '../changes/announcer.js';
import type { ListRow } from '../define/catalog.js';
import type { ListName } from '../define/entries.js';
import type { ListingRound } from '../define/paging.js';
import { CancellableLink } from '../pipeline/cancellable-link.js';
import { isAnswer } from '../pipeline/map-error.js';
import { modelRow } from '../pipeline/model-rows.js';
import { quietRound } from '../pipeline/quiet-round.js';
import { type Round, withFacts } from '../pipeline/round.js';
import { shuttingDown } from '../serving/shutting-down.js';
import type { Found, Items, Mount } from './backend.js';
import { noItems } from './remembering.js';
import { blaming, isAboutCaller, type Reach } from './required-mount.js';

/** All that a caller learns of an optional mount that cannot be asked. */
export class MountUnavailable extends McpError {
  /**
   * A definition to try again, with no time limit, if no other mount has the URI. It is set when the mount timed out
   * but has a matching template, since it may only have been busy with the read.
   */
  readonly lastResort: Found | undefined;

  constructor({ label }: Mount, lastResort?: Found) {
    super(errorCodes.InternalError, `${label} is unavailable`);
    this.lastResort = lastResort;
  }
}

class Overdue extends Error {}

/** The time during which a mount is missing from one list. */
interface Outage {
  /** The latest request that the mount failed. Probes are made as that request's caller. */
  round: Round;
  /** The mount timed out or was slow to fail, as when its process crashes during start-up. */
  isStalled: boolean;
  /** The deadline for the current probe. Past it the probe counts as lost, as when workerd drops its timer. */
  probedBy: number;
}

const longestProbeMs = 60_000;
/** For this long after a slow answer, lists may reuse it. */
const slowAnswerLifeMs = 5_000;

/** A mount that is left out while it fails or is slow. It is asked again in the background until it returns. */
export class OptionalMount implements Reach {
  readonly mount: Mount;
  readonly #waitMs: number;
  readonly #announcer: Announcer;
  /** By method. */
  readonly #outages = new Map<string, Outage>();
  /** By method: when a probe last succeeded but took over `waitMs`, and whether a list has included the mount since. */
  readonly #slowReturns = new Map<string, { readonly at: number; isListed: boolean }>();

  constructor(mount: Mount, waitMs: number, announcer: Announcer) {
    this.mount = mount;
    this.#waitMs = waitMs;
    this.#announcer = announcer;
  }

  isOut(row: ListRow): boolean {
    return !!this.#outageOf(row);
  }

  async list(row: ListRow, round: ListingRound): Promise<Items> {
    const slow = this.#slowReturns.get(row.method);
    const isRecent = slow && performance.now() - slow.at < slowAnswerLifeMs;
    const asking: ListingRound = isRecent ? { ...round, reuses: 'recent' } : round;
    try {
      const items = await this.#askList(row, asking);
      if (slow) slow.isListed = true;
      return items;
    } catch (error) {
      if (round.link.isCancelled) throw error;
      return noItems;
    }
  }

  async find(kind: ListName, key: string, round: Round): Promise<Found | undefined> {
    const row: ListRow = modelRow(`${kind}/list`);
    const found = await this.#ask(row, round, (bounded) => this.mount.backend.find(kind, key, bounded)).catch(
      (error) => {
        throw isAnswer(error) || round.link.isCancelled ? error : new MountUnavailable(this.mount);
      },
    );
    if (!found) return undefined;
    return kind === 'resources' && !found.entry && !found.isListed
      ? this.#watched(row, found)
      : this.#explained(row, found);
  }

  /** Turns an unexpected failure of `found` into `MountUnavailable`, if the mount does not answer a list either. */
  #explained(list: ListRow, found: Found): Found {
    const blamed = blaming(this.mount, found);
    const send: Found['send'] = (row, params, round) =>
      blamed.send(row, params, round).catch(async (error) => {
        if (isAnswer(error) || round.link.isCancelled) throw error;
        await this.#askList(list, round).catch((cause) => {
          if (!isAnswer(cause)) throw new MountUnavailable(this.mount);
        });
        throw error;
      });
    return { ...found, send };
  }

  #askList(list: ListRow, round: Round): Promise<Items> {
    return this.#ask(list, round, (bounded) => this.mount.backend.list(list, bounded));
  }

  /**
   * Wraps the read of a URI that a proxy does not list. A dead upstream must not delay a read that a later mount could
   * serve, but a read may also just be slow. So it is abandoned only if the mount does not answer a list either.
   */
  #watched(list: ListRow, found: Found): Found {
    const send: Found['send'] = async (row, params, round) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      try {
        return await cancellable(round, (inner, fail) => {
          const check = (): unknown => this.#askList(list, round).catch((error) => isAnswer(error) || fail(error));
          timer = setTimeout(check, this.#waitMs / 10);
          return found.send(row, params, inner);
        });
      } catch (error) {
        if (isAnswer(error) || round.link.isCancelled) throw error;
        this.#noteFailure(list, error, round);
        const mayBeBusy = error instanceof Overdue && found.fitsTemplate?.();
        throw new MountUnavailable(this.mount, mayBeBusy ? this.#explained(list, found) : undefined);
      } finally {
        clearTimeout(timer);
      }
    };
    return { ...found, send };
  }

  /** While it is stalled, requests wait for it only briefly. */
  async #ask<Answer>(row: ListRow, round: Round, ask: (round: Round) => Promise<Answer>): Promise<Answer> {
    const briefMs = this.#waitMs / 10;
    const start = performance.now();
    try {
      return await withDeadline(this.#outageOf(row)?.isStalled ? briefMs : this.#waitMs, round, ask);
    } catch (error) {
      if (!isAboutCaller(error, round)) this.#noteFailure(row, error, round, performance.now() - start > briefMs);
      throw error;
    }
  }

  /** The current outage. It is ignored once its probe is overdue, so that the next request tries the mount afresh. */
  #outageOf({ method }: ListRow): Outage | undefined {
    const outage = this.#outages.get(method);
    return outage && performance.now() < outage.probedBy ? outage : undefined;
  }

  #noteFailure(row: ListRow, error: unknown, round: Round, wasSlow = false): void {
    const latest = { round, isStalled: wasSlow || error instanceof Overdue } as Outage;
    const outage = this.#outageOf(row);
    if (outage) return void Object.assign(outage, latest);
    this.#outages.set(row.method, latest);
    round.log.warn(`${this.mount.label} is left out of ${row.method}: ${quote(messageOf(error))}`);
    this.#probe(row, latest, 0);
  }

  /** Each probe comes later than the last, and is given longer. */
  #probe(row: ListRow, outage: Outage, failures: number): void {
    const limitMs = Math.max(this.#waitMs, Math.min(longestProbeMs, this.#waitMs * 2 ** (failures + 1)));
    outage.probedBy = performance.now() + limitMs + 2 * longestPauseMs;
    backgroundTimer(outagePause(failures), async () => {
      if (this.#outages.get(row.method) !== outage) return;
      const round = detached(outage.round);
      const start = performance.now();
      try {
        await withDeadline(limitMs, round, (bounded) => this.mount.backend.list(row, bounded), backgroundTimer);
      } catch (error) {
        if (messageOf(error) === shuttingDown && round.runtime.transports.count === 0)
          return this.#outages.delete(row.method);
        if (!isAboutCaller(error, round)) return this.#probe(row, outage, failures + 1);
      }
      this.#noteReturn(row, performance.now() - start > this.#waitMs, round);
    });
  }

  #noteReturn({ method, capability }: ListRow, isSlow: boolean, { log }: Round): void {
    this.#outages.delete(method);
    // A mount that answers probes but is too slow for real lists is announced once, or clients would list for ever.
    const isInVain = isSlow && this.#slowReturns.get(method)?.isListed === false;
    if (isSlow) this.#slowReturns.set(method, { at: performance.now(), isListed: false });
    else this.#slowReturns.delete(method);
    if (isInVain) return;
    log.warn(`${this.mount.label} answers ${method} again`);
    this.#announcer.announce(listChange(capability[0]));
  }
}

/** A round for a background probe: the same caller, but not tied to the original request, which may have ended. */
function detached(round: ListingRound): ListingRound {
  return { ...withFacts(round), link: quietRound(round).link, reuses: undefined, isProbe: true };
}

/** Runs `work` on a round that is cancelled if it calls `fail`, which also ends the wait for it. */
function cancellable<Answer>(
  round: Round,
  work: (round: Round, fail: (reason: unknown) => void) => Promise<Answer>,
): Promise<Answer> {
  const link = new CancellableLink(round.link, undefined, () => Promise.allSettled([answer]));
  const answer: Promise<Answer> = new Promise((resolve, reject) => {
    const fail = (reason: unknown): void => {
      reject(reason);
      link.cancel(reason);
    };
    work({ ...round, link }, fail).then(resolve, reject);
  });
  return answer;
}

function withDeadline<Answer>(
  ms: number,
  round: Round,
  work: (round: Round) => Promise<Answer>,
  setTimer: typeof backgroundTimer = (delay, callback) => setTimeout(callback, delay),
): Promise<Answer> {
  return cancellable(round, (inner, fail) => {
    const timer = setTimer(ms, () => fail(new Overdue(`It gave no answer within ${ms} ms`)));
    return work(inner).finally(() => clearTimeout(timer));
  });
}
