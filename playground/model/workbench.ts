import type { WatchEvent } from '../../src/playground/relay-contract.js';
import type { JsonRecord } from '../../src/protocol/json.js';
import { Asks } from './asks.js';
import type { Entry } from './catalog.js';
import { Connector } from './connection/connector.js';
import type { Link } from './connection/link.js';
import { isText } from './exact-json.js';
import { failureOf } from './failure.js';
import { Store } from './store.js';
import { Trial } from './trial.js';
import { WireLog } from './wire/wire-log.js';

/** Gives the server's completions of `text` for the argument `name`. Never rejects. */
export type Suggest = (name: string, text: string, signal: AbortSignal) => Promise<readonly string[]>;

const stderrKept = 100_000;

/** All that the page knows, apart from how it is drawn. */
export class Workbench {
  readonly link: Link;
  readonly connector: Connector;
  readonly stderr = new Store('');
  readonly wire = new WireLog();
  readonly #trials = new Map<string, Trial>();
  readonly asks = new Asks(() => this.#running());

  constructor(link: Link) {
    this.link = link;
    this.connector = new Connector({
      link,
      log: this.wire,
      answerers: (tap) => this.asks.answerers(tap.originals),
      isBusy: () => this.#running().length > 0,
      onEvent: (event) => this.#hear(event),
    });
  }

  trialOf({ id }: Entry): Trial {
    const trial = this.#trials.get(id) ?? new Trial();
    this.#trials.set(id, trial);
    return trial;
  }

  async run(entry: Entry, input: JsonRecord): Promise<void> {
    const { connector, asks } = this;
    const trial = this.trialOf(entry);
    if (trial.isRunning) return;
    const error = await trial.start(entry, input, {
      peer: connector.ready(),
      answerers: ({ tap }) => asks.answerers(tap.originals, entry.id),
    });
    const { status, outcome } = trial.run.value;
    asks.callEnded(entry.id, status === 'done' && !outcome?.isError);
    if (error === undefined) return;
    if (failureOf(error).isUnauthorized) connector.fail(error);
    else connector.suspect();
  }

  /** `undefined` if the server completes nothing of this entry. */
  suggesterFor(entry: Entry): Suggest | undefined {
    const { reference: ref } = entry;
    const client = this.connector.connection.value.peer?.client;
    // 2024-11-05 has `completion/complete` but no capability for it, so its servers are always asked.
    if (!ref || !(client?.serverCapabilities.completions || client?.protocolVersion === '2024-11-05')) return undefined;
    return async (name, value, signal) => {
      const others = Object.entries(this.trialOf(entry).draft.value).filter(
        (each): each is [string, string] => each[0] !== name && isText(each[1]) && each[1] !== '',
      );
      const params = { ref, argument: { name, value }, context: { arguments: Object.fromEntries(others) } };
      // A failure is in the wire view, and must not get in the way of typing.
      return (await client.complete(params, { signal }).catch(() => undefined))?.completion.values ?? [];
    };
  }

  /** The ids of the entries whose calls are running. */
  #running(): string[] {
    return [...this.#trials].flatMap(([id, trial]) => (trial.isRunning ? id : []));
  }

  #hear(event: WatchEvent): void {
    if (event.type === 'stderr') {
      this.stderr.stream((this.stderr.value + event.text).slice(-stderrKept));
    } else {
      this.wire.note(`${event.file} changed: restarting`);
      this.connector.connect();
    }
  }
}
