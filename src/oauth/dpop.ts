import { exportJWK, generateKeyPair, importJWK, type JWK } from 'jose';
import { DPoP, type DPoPHandle } from 'oauth4webapi';
import { Slot, type TokenStore } from './store.js';

const algorithm = 'ES256';

/**
 * Makes the function that gives the DPoP handle, which signs proofs and remembers each server's nonce. Its key is
 * stored beside the tokens, which are useless without it, and is read each time, as others may share the store.
 */
export function dpopIn(store: TokenStore): () => Promise<DPoPHandle> {
  const slot = new Slot<JWK>(store, 'dpop-key');
  let last: { readonly id: JWK['x']; readonly handle: Promise<DPoPHandle> } | undefined;
  return async () => {
    const key = (await slot.read()) ?? (await slot.locked(async (kept) => kept ?? writeNewKey(slot)));
    if (!last || last.id !== key.x) last = { id: key.x, handle: handleOf(key) };
    return last.handle;
  };
}

async function writeNewKey(slot: Slot<JWK>): Promise<JWK> {
  const key = await exportJWK((await generateKeyPair(algorithm, { extractable: true })).privateKey);
  await slot.write(key);
  return key;
}

async function handleOf(key: JWK): Promise<DPoPHandle> {
  const { d: _, ...publicPart } = key;
  const privateKey = (await importJWK(key, algorithm)) as CryptoKey;
  const publicKey = (await importJWK(publicPart, algorithm, { extractable: true })) as CryptoKey;
  return DPoP({}, { privateKey, publicKey });
}
