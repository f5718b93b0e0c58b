import { type Bytes, fromBase64Url, fromUtf8, toBase64Url, toUtf8 } from '../../protocol/support/bytes.js';

/**
 * Format 1: `v1.` and the Base64url of a 12-byte nonce, then the AES-256-GCM ciphertext of the value's JSON.
 * The key is HKDF-SHA-256 of the secret, with no salt and the purpose as its info.
 */
const prefix = 'v1.';
const nonceBytes = 12;

let processSecret: Bytes | undefined;

/** Encrypts and authenticates values that a client holds for us. */
export class Sealer<Value> {
  readonly #keys: Promise<CryptoKey[]>;

  /** @param secrets The first encrypts, and any can decrypt. The default is one random key for the whole process. */
  constructor(purpose: string, secrets: readonly Bytes[] | undefined) {
    processSecret ??= crypto.getRandomValues(new Uint8Array(32));
    this.#keys = Promise.all((secrets ?? [processSecret]).map((secret) => deriveKey(secret, purpose)));
  }

  async seal(value: Value): Promise<string> {
    const [key] = await this.#keys;
    const iv = crypto.getRandomValues(new Uint8Array(nonceBytes));
    const sealed = await crypto.subtle.encrypt(
      { name: 'AES-GCM', iv },
      key as CryptoKey,
      toUtf8(JSON.stringify(value)),
    );
    // Twelve bytes fill whole Base64 groups, so the two encodings join into that of the whole.
    return prefix + toBase64Url(iv) + toBase64Url(new Uint8Array(sealed));
  }

  /** `undefined` unless `text` is exactly what one of the keys sealed for this purpose. */
  async open(text: string): Promise<Value | undefined> {
    if (!text.startsWith(prefix)) return undefined;
    for (const key of await this.#keys) {
      const value = await decrypt(text.slice(prefix.length), key).catch(() => undefined);
      if (value !== undefined) return JSON.parse(value);
    }
    return undefined;
  }
}

async function decrypt(text: string, key: CryptoKey): Promise<string> {
  const bytes = fromBase64Url(text);
  const iv = bytes.subarray(0, nonceBytes);
  return fromUtf8(
    new Uint8Array(await crypto.subtle.decrypt({ name: 'AES-GCM', iv }, key, bytes.subarray(nonceBytes))),
  );
}

async function deriveKey(secret: Bytes, purpose: string): Promise<CryptoKey> {
  const material = await crypto.subtle.importKey('raw', secret, 'HKDF', false, ['deriveKey']);
  const derivation = { name: 'HKDF', hash: 'SHA-256', salt: new Uint8Array(), info: toUtf8(purpose) };
  return crypto.subtle.deriveKey(derivation, material, { name: 'AES-GCM', length: 256 }, false, ['encrypt', 'decrypt']);
}
