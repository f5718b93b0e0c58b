import { exportJWK, generateKeyPair, importJWK, type JWK } from 'jose';
import { DPoP, type DPoPHandle } from 'oauth4webapi';
import { Slot, type TokenStore } from './store.js';

const algorithm = 'ES256';

/**
 * Loads the DPoP handle, which signs proofs and remembers each server's nonce. Its key is stored beside the tokens,
 * which are useless without it.
 */
export function loadDpop(store: TokenStore): Promise<DPoPHandle> {
  const slot = new Slot<JWK>(store, 'dpop-key');
  return slot.locked(async (kept) => {
    const key = kept ?? (await exportJWK((await generateKeyPair(algorithm, { extractable: true })).privateKey));
    if (!kept) await slot.write(key);
    const { d: _, ...publicPart } = key;
    const privateKey = (await importJWK(key, algorithm)) as CryptoKey;
    const publicKey = (await importJWK(publicPart, algorithm, { extractable: true })) as CryptoKey;
    return DPoP({}, { privateKey, publicKey });
  });
}
