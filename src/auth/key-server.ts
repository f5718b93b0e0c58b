import { messageOf } from '../protocol/errors.js';
import { isRecord, type JsonRecord, quote } from '../protocol/json.js';
import { fromUtf8, readBytes } from '../protocol/support/bytes.js';
import { causeOf } from '../protocol/support/fetch-cause.js';
import { metadataPlacesOf, secureUrl } from '../protocol/wire/auth-urls.js';

const mostBytes = 1024 * 1024;

/** Follows no redirect, since that could leave HTTPS. */
export async function fetchDocument(url: URL, signal: AbortSignal): Promise<JsonRecord> {
  try {
    const headers = { accept: 'application/json, application/jwk-set+json' };
    const response = await fetch(url, { headers, redirect: 'manual', signal });
    const bytes = await readBytes(response.body, mostBytes);
    if (response.status !== 200) throw new Error(`status ${response.status}`);
    if (!bytes) throw new Error(`over ${mostBytes} bytes`);
    return objectIn(bytes);
  } catch (error) {
    throw new Error(`${url.origin}${url.pathname}: ${causeOf(error)}`);
  }
}

/** Parses a JSON object. The error of `JSON.parse` is replaced, because it would quote the response. */
function objectIn(bytes: Uint8Array): JsonRecord {
  try {
    const document: unknown = JSON.parse(fromUtf8(bytes));
    if (isRecord(document)) return document;
  } catch {}
  throw new Error('not a JSON object');
}

/** Finds an issuer's `jwks_uri` in its OAuth or OpenID metadata. */
export async function discoverKeys(issuer: string, signal: AbortSignal): Promise<URL> {
  const url = new URL(issuer);
  const faults: string[] = [];
  for (const place of metadataPlacesOf(url)) {
    try {
      const metadata = await fetchDocument(new URL(place), signal);
      if (metadata.issuer !== issuer) throw new Error(`${place}: its issuer is ${quote(`${metadata.issuer}`)}`);
      const keys = secureUrl(metadata.jwks_uri);
      if (keys && (keys.protocol === 'https:' || url.protocol === 'http:')) return keys;
      throw new Error(`${place}: it has no jwks_uri on HTTPS`);
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  throw new Error(faults.join('; '));
}
