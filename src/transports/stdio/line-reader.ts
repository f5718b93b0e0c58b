import { ByteBuffer } from '../../protocol/support/byte-buffer.js';

const newline = 0x0a;
const isBlank = (byte: number): boolean => byte === 0x20 || byte === 0x09 || byte === 0x0d;

interface LineHandlers {
  onLine(line: Uint8Array): void;
  /** Called once for a line that passes the limit. The rest of that line is skipped. */
  onOversize(): void;
}

/** Splits a byte stream into lines, in linear time. Blank lines are skipped. */
export class LineReader {
  readonly #limit: number;
  readonly #handlers: LineHandlers;
  readonly #line = new ByteBuffer();
  #size = 0;

  constructor(limit: number, handlers: LineHandlers) {
    this.#limit = limit;
    this.#handlers = handlers;
  }

  push(data: Buffer | string): void {
    const chunk = typeof data === 'string' ? Buffer.from(data) : data;
    let start = 0;
    for (let end = chunk.indexOf(newline); end >= 0; end = chunk.indexOf(newline, start)) {
      this.#hold(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.#hold(chunk.subarray(start));
  }

  /** Delivers the line so far. Call it at the end of the stream too, since the last line may have no newline. */
  endLine(): void {
    const line = this.#line.take();
    this.#size = 0;
    if (!line.every(isBlank)) this.#handlers.onLine(line);
  }

  #hold(piece: Buffer): void {
    if (this.#size > this.#limit || piece.length === 0) return;
    this.#size += piece.length;
    if (this.#size <= this.#limit) {
      this.#line.add(piece);
    } else {
      this.#line.take();
      this.#handlers.onOversize();
    }
  }
}
