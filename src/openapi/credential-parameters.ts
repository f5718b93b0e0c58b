import type { JsonRecord } from '../protocol/json.js';
import type { Document } from './document/document.js';
import { isSet } from './document/literals.js';
import { checkedHeaders, entriesOf, namesOf } from './http/credentials.js';
import { keyOf } from './http/request.js';
import type { OpenApiOptions } from './options.js';

/** Matched against a name in lower case, without its separators. */
const credentialName = /(apikey|apitoken|apisecret|accesstoken|authtoken|authkey|privatetoken|subscriptionkey)$/;
/** A `token` or a `key` may as well name a page or a record, so its description decides. */
const credentialProse =
  /^\W*((an?|the|your) )?(auth(entication|ori[sz]ation)?|api|access|oauth ?2?|bearer) (token|key)\b/i;

/** Finds the parameters that carry credentials, which must not become tool arguments. */
export class CredentialParameters {
  /** By `keyOf`: the document's API keys, and what the options name. */
  readonly known: ReadonlySet<string>;
  /** The names of likely credentials that stay arguments, since they are required and no option supplies them. */
  readonly unsupplied = new Set<string>();
  readonly #document: Document;
  readonly #options: Pick<OpenApiOptions, 'headers' | 'query'>;

  constructor(document: Document, options: Pick<OpenApiOptions, 'headers' | 'query'>) {
    this.known = new Set([...keyParameters(document), ...configuredParameters(options)]);
    this.#document = document;
    this.#options = options;
  }

  /** @param fixed The operation's fixed arguments, which are hidden anyway, and must still be sent. */
  has(parameter: JsonRecord, fixed: JsonRecord): boolean {
    const [place, name] = [String(parameter.in), String(parameter.name)];
    if (this.known.has(keyOf(place, name))) return true;
    if (place === 'path' || Object.hasOwn(fixed, name) || !this.#readsAsCredential(name, parameter)) return false;
    const option = place === 'query' ? this.#options.query : this.#options.headers;
    if (!isSet(parameter.required) || typeof option === 'function') return true;
    this.unsupplied.add(name);
    return false;
  }

  #readsAsCredential(name: string, { description }: JsonRecord): boolean {
    const plain = name.toLowerCase().replace(/[-_.]/g, '');
    if (credentialName.test(plain)) return true;
    return /^x?(token|key|auth)$/.test(plain) && credentialProse.test(this.#document.text(description) ?? '');
  }
}

function keyParameters(document: Document): string[] {
  const { securityDefinitions, components } = document.root;
  const schemes = Object.values(
    document.optional(securityDefinitions ?? document.optional(components).securitySchemes),
  );
  return schemes
    .map((scheme) => document.optional(scheme))
    .filter(({ type }) => type === 'apiKey')
    .map((scheme) => keyOf(String(scheme.in), String(scheme.name)));
}

/** A name counts even if its value is `undefined`, as when it comes from an unset environment variable. */
function configuredParameters({ headers = {}, query = {} }: Pick<OpenApiOptions, 'headers' | 'query'>): string[] {
  const cookie = typeof headers === 'function' ? undefined : checkedHeaders(entriesOf(headers)).get('cookie');
  const named = (option: object): string[] => (typeof option === 'function' ? [] : namesOf(option));
  return [
    ...named(headers).map((name) => keyOf('header', name)),
    ...named(query).map((name) => keyOf('query', name)),
    ...(cookie?.split(/; */) ?? []).map((pair) => keyOf('cookie', pair.replace(/=.*/, ''))),
  ];
}
