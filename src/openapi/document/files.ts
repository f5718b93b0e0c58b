import { readBytes } from '../../protocol/support/bytes.js';
import { causeOf } from '../../protocol/support/fetch-cause.js';
import { type Fetch, isHttp } from '../http/fetching.js';
import { LimitError, type OpenApiLimits } from '../limits.js';
import { essenceOf } from '../media-types.js';

export interface FileOptions {
  readonly limits: OpenApiLimits;
  readonly fetch: Fetch;
  readonly allowReferences: readonly (string | URL)[];
  /** The origin that the user named as the API's, and the headers that every request to it has. */
  readonly signIn: { readonly origin: string; readonly headers: Record<string, string> } | undefined;
}

export const signInHint = "For one behind a sign-in, give the API's headers and a baseUrl on the same origin";

/** Gets Node's modules with no import, so that this entry also loads and bundles where there are none. */
function disk(): typeof import('node:fs/promises') & typeof import('node:url') {
  if (!globalThis.process?.versions?.node || !process.getBuiltinModule)
    throw new Error('this runtime has no files; give the parsed document');
  return { ...process.getBuiltinModule('node:fs/promises'), ...process.getBuiltinModule('node:url') };
}

/** A path or a URL, as a URL. */
export function locate(place: string | URL): URL {
  return place instanceof URL || /^(https?|file):\/\//i.test(place) ? new URL(place) : disk().pathToFileURL(place);
}

/** Reads a document's files, within its limits and only from where references may lead. */
export class Files {
  readonly #options: FileOptions;
  /** The URLs, each ending in a slash, under which a reference may lead. */
  readonly #allowed: string[];
  #realFolders: Promise<string[]> | undefined;
  #count = 0;
  #bytes = 0;

  constructor(options: FileOptions) {
    this.#options = options;
    this.#allowed = options.allowReferences.map((place) => asFolder(locate(place)));
  }

  /** Reads the file that the user named. Gives the URL where it was found, which redirects may change. */
  async readRoot(url: URL): Promise<{ bytes: Uint8Array; url: URL }> {
    const read = await this.#read(url, 'follow');
    this.#allowed.push(new URL('.', read.url).href);
    return read;
  }

  async readReferenced(url: URL): Promise<Uint8Array> {
    // A server may take an encoded slash for a real one, or drop what follows a semicolon, and so leave the folder.
    const isAllowed = isUnder(url, this.#allowed) && !/%2f|%5c|\/(\.|%2e){2}(;|%3b)/i.test(url.pathname);
    if (!isAllowed || (url.protocol === 'file:' && !(await this.#isReallyAllowed(url)))) {
      const place = isHttp(url) ? 'on the network' : "outside the document's folder";
      throw new Error(`it is ${place}, and not under allowReferences`);
    }
    return (await this.#read(url, 'manual')).bytes;
  }

  /** Whether the file is still in an allowed folder once symbolic links are followed. */
  async #isReallyAllowed(url: URL): Promise<boolean> {
    const { realpath, pathToFileURL } = disk();
    const real = (place: URL): Promise<URL> => realpath(place).then(pathToFileURL, () => place);
    const folders = this.#allowed.filter((place) => place.startsWith('file:'));
    this.#realFolders ??= Promise.all(folders.map(async (folder) => asFolder(await real(new URL(folder)))));
    return isUnder(await real(url), await this.#realFolders);
  }

  async #read(url: URL, redirect: RequestRedirect): Promise<{ bytes: Uint8Array; url: URL }> {
    const { documentFiles } = this.#options.limits;
    if (++this.#count > documentFiles)
      throw new LimitError(`it has over ${documentFiles} files (limits.documentFiles)`);
    try {
      return isHttp(url) ? await this.#download(url, redirect) : { bytes: await this.#readFromDisk(url), url };
    } catch (cause) {
      if (cause instanceof LimitError) throw cause;
      const isMissing = (cause as { code?: unknown } | null)?.code === 'ENOENT';
      throw new Error(isMissing ? 'there is no such file' : `it cannot be read: ${causeOf(cause)}`, { cause });
    }
  }

  async #readFromDisk(url: URL): Promise<Uint8Array> {
    const { stat, readFile } = disk();
    const found = await stat(url);
    if (!found.isFile()) throw new Error('it is not a file');
    this.#spend(found.size);
    return readFile(url);
  }

  async #download(url: URL, redirect: RequestRedirect): Promise<{ bytes: Uint8Array; url: URL }> {
    const { limits } = this.#options;
    if (url.username || url.password) throw new Error('its URL holds credentials; add them in the fetch option');
    const response = await this.#request(url, redirect);
    if (!response.ok) {
      await response.body?.cancel();
      throw new Error(`the server answered ${response.status}${mayNeedSignIn(response) ? `. ${signInHint}` : ''}`);
    }
    const bytes = await readBytes(response.body, limits.documentBytes - this.#bytes);
    this.#spend(bytes?.length ?? Number.POSITIVE_INFINITY);
    return { bytes: bytes as Uint8Array, url: new URL(response.url || url) };
  }

  /** Asks without credentials, and again with the API's if the file is on its origin and seems to need them. */
  async #request(url: URL, redirect: RequestRedirect): Promise<Response> {
    const { fetch, limits, signIn } = this.#options;
    const signal = AbortSignal.timeout(limits.requestMs);
    const first = await fetch(url.href, { redirect, signal });
    if (!mayNeedSignIn(first) || url.origin !== signIn?.origin) return first;
    // No redirect is followed, as it could take the headers to another origin.
    const second = await fetch(url.href, { redirect: 'manual', signal, headers: signIn.headers });
    await (second.ok ? first : second).body?.cancel();
    return second.ok ? second : first;
  }

  #spend(bytes: number): void {
    const { documentBytes } = this.#options.limits;
    this.#bytes += bytes;
    if (this.#bytes > documentBytes) throw new LimitError(`it is over ${documentBytes} bytes (limits.documentBytes)`);
  }
}

function mayNeedSignIn({ status, redirected, headers }: Response): boolean {
  return (
    status === 401 || status === 403 || (redirected && essenceOf(headers.get('content-type') ?? '') === 'text/html')
  );
}

function asFolder({ protocol, host, pathname }: URL): string {
  return `${protocol}//${host}${pathname.replace(/\/?$/, '/')}`;
}

function isUnder(url: URL, folders: readonly string[]): boolean {
  return folders.some((folder) => asFolder(url).startsWith(folder));
}
