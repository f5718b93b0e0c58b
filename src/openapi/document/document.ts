import { follow, fragmentOf, fromPointer } from '../../json-schema/pointer.js';
import { isRecord, type JsonRecord, quote } from '../../protocol/json.js';
import { parseUrl } from '../../protocol/support/url.js';

/** What was found in a document's files. */
export interface Contents {
  /** Each file, `$id` and `$anchor` by its URL. A file that could not be read is there as its error. */
  readonly places: Map<string, unknown>;
  /** The URL against which an object's references are resolved, where it is not the first file's. */
  readonly bases: Map<object, string>;
}

const longestChain = 100;

/** A reference into a file that was read, and has nothing at that place. No option can make it resolve. */
export class DanglingReference extends Error {}

/** An API description of one or more files. A broken reference throws only when it is followed. */
export class Document {
  readonly root: JsonRecord;
  readonly url: URL;
  readonly #contents: Contents;
  readonly #targets = new Map<string, unknown>();
  #depth = 0;

  constructor(root: JsonRecord, url: URL, contents: Contents) {
    this.root = root;
    this.url = url;
    this.#contents = contents;
  }

  get isSwagger(): boolean {
    return this.root.openapi === undefined;
  }

  /** Whether the keywords beside a schema's `$ref` apply, as they do from OpenAPI 3.1 on. */
  get hasRefSiblings(): boolean {
    return /^3\.[1-9]/.test(String(this.root.openapi));
  }

  /** The schemas that the document names. */
  get schemas(): JsonRecord {
    return this.optional(this.isSwagger ? this.root.definitions : this.optional(this.root.components).schemas);
  }

  /** What `reference` names, as seen from the object in which it is written. */
  target(reference: string, holder: object): unknown {
    const base = this.#contents.bases.get(holder);
    const key = base ? `${base} ${reference}` : reference;
    if (!this.#targets.has(key)) this.#targets.set(key, this.#find(reference, base ?? this.url.href));
    return this.#targets.get(key);
  }

  /** `value` itself, or what is at the end of its references. */
  follow(value: unknown): unknown {
    let current = value;
    for (let steps = 0; isReference(current); steps++) {
      if (steps > longestChain) throw circular(current.$ref);
      current = this.target(current.$ref, current);
    }
    return current;
  }

  /** Resolves `value` to an object, adding any members beside its `$ref`. Anything but an object gives `{}`. */
  record(value: unknown): JsonRecord {
    const found = this.follow(value);
    if (!isRecord(found)) return {};
    if (!isReference(value)) return found;
    const { $ref: _, ...siblings } = value;
    return { ...found, ...siblings };
  }

  /** Like `record`, for a part that no operation needs, where a broken reference is only a missing part. */
  optional(value: unknown): JsonRecord {
    try {
      return this.record(value);
    } catch {
      return {};
    }
  }

  list(value: unknown): unknown[] {
    const found = this.follow(value);
    return Array.isArray(found) ? found : [];
  }

  /** Reads a string, or a name that YAML parsed as a number. A broken reference gives `undefined`. */
  text(value: unknown): string | undefined {
    try {
      const found = this.follow(value);
      return ((typeof found === 'string' || typeof found === 'number') && String(found).trim()) || undefined;
    } catch {
      return undefined;
    }
  }

  #find(reference: string, base: string): unknown {
    const address = addressOf(reference, base);
    const fragment = fragmentOf(reference);
    const { places } = this.#contents;
    const file = places.get(address);
    if (file instanceof Error) throw new Error(`the reference ${quote(reference)} is not followed: ${file.message}`);
    const isAnchor = fragment !== '' && !fragment.startsWith('/');
    let found = isAnchor ? places.get(`${address}#${fragment}`) : file;
    try {
      if (++this.#depth > longestChain) throw circular(reference);
      // A pointer may pass through another reference on its way.
      for (const key of isAnchor ? [] : fromPointer(fragment))
        found = follow(found, [key]) ?? follow(this.follow(found), [key]);
    } finally {
      this.#depth--;
    }
    if (found === undefined) throw new DanglingReference(`the reference ${quote(reference)} leads nowhere`);
    return found;
  }
}

export function isReference(value: unknown): value is JsonRecord & { $ref: string } {
  return isRecord(value) && typeof value.$ref === 'string';
}

/** The URL of the file that a reference names. */
export function addressOf(reference: string, base: string): string {
  const path = reference.replace(/#.*/s, '');
  return path === '' ? base : (parseUrl(path, base)?.href ?? path);
}

function circular(reference: string): Error {
  return new Error(`the reference ${quote(reference)} leads only to more references`);
}
