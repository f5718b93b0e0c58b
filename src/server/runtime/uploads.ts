import { errorCodes } from '../../../generated/constants.js';
import { McpError, Refusal, unavailable } from '../../protocol/errors.js';
import { BusyMap } from '../../protocol/support/busy-map.js';
import { ByteBuffer } from '../../protocol/support/byte-buffer.js';
import type { Limits } from '../api/limits.js';
import type { CallerId } from './caller.js';
import { Shares } from './shares.js';

/** Takes a request's body as it arrives. What comes after `end` or `fail` is ignored. */
export interface Upload {
  /** Called when no more of the body is wanted. */
  onRefused: (() => void) | undefined;
  add(piece: Uint8Array): void;
  /** @param parsed The body, if a framework has already read it. */
  end(parsed?: unknown): void;
  fail(error?: unknown): void;
}

/** An HTTP request whose body has yet to be read. */
export interface BodySource {
  readonly callerId: CallerId;
  header(name: string): string | undefined;
  /** Takes the body if all of it has arrived, so that there is no upload to count. */
  arrivedBody?(): Uint8Array | undefined;
  readBody(upload: Upload): void;
}

/**
 * The bodies that one server is receiving. Past a limit, the oldest body of the caller who holds most is refused, since
 * refusing the newest would let a few stalled uploads lock every caller out.
 */
export class Uploads {
  readonly #messageBytes: number;
  /** Oldest first, each with its caller. */
  readonly #open = new BusyMap<Upload, CallerId>();
  readonly #places: Shares;
  readonly #bytes: Shares;

  constructor({ messageBytes, uploads, uploadBytes }: Limits) {
    this.#messageBytes = messageBytes;
    this.#places = new Shares(uploads);
    this.#bytes = new Shares(uploadBytes);
  }

  /** Gives the body's bytes, or the value that a framework has already parsed. Fails with the error to answer. */
  read(source: BodySource): Uint8Array | Promise<unknown> {
    // With every place taken, even a whole body counts, so that it pushes out one that has stalled.
    const arrived = this.#places.total < this.#places.limit ? source.arrivedBody?.() : undefined;
    if ((arrived?.length ?? Number(source.header('content-length'))) > this.#messageBytes) {
      throw tooLarge(this.#messageBytes);
    }
    return arrived ?? this.#receive(source);
  }

  #receive(source: BodySource): Promise<unknown> {
    const messageBytes = this.#messageBytes;
    const { callerId } = source;
    return new Promise((resolve, reject) => {
      const body = new ByteBuffer();
      let size = 0;
      const close = (): Uint8Array => {
        if (this.#open.delete(upload)) {
          this.#places.add(callerId, -1);
          this.#bytes.add(callerId, -size);
        }
        return body.take();
      };
      const upload: Upload = {
        onRefused: undefined,
        add: (piece) => {
          if (!this.#open.has(upload)) return;
          size += piece.length;
          this.#bytes.add(callerId, piece.length);
          if (size > messageBytes) return upload.fail(tooLarge(messageBytes));
          body.add(piece);
          this.#shed();
        },
        end: (parsed) => {
          const bytes = close();
          resolve(parsed === undefined ? bytes : parsed);
        },
        fail: (error) => {
          close();
          upload.onRefused?.();
          reject(error instanceof McpError ? error : new McpError(errorCodes.ParseError, 'The body could not be read'));
        },
      };
      this.#open.set(upload, callerId);
      this.#places.add(callerId, 1);
      this.#shed();
      source.readBody(upload);
    });
  }

  /**
   * Refuses uploads until the limits hold. A lone upload may exceed `uploadBytes`, so that allowing larger messages
   * only takes raising `messageBytes`.
   */
  #shed(): void {
    const [places, bytes] = [this.#places, this.#bytes];
    while (places.total > places.limit) {
      this.#refuseOne(places, `More than ${places.limit} uploads are in progress (limits.uploads)`);
    }
    while (bytes.total > bytes.limit && places.total > 1) {
      this.#refuseOne(bytes, `Uploads in progress are over ${bytes.limit} bytes (limits.uploadBytes)`);
    }
  }

  #refuseOne(exceeded: Shares, excess: string): void {
    const most = exceeded.most();
    for (const upload of this.#open.keys()) {
      if (exceeded.heldBy(this.#open.get(upload) as CallerId) < most) continue;
      upload.fail(unavailable(excess));
      return;
    }
  }
}

function tooLarge(messageBytes: number): Refusal {
  return new Refusal(413, { message: `The message is over ${messageBytes} bytes (limits.messageBytes)` });
}
