import { canonicalJson, type JsonRecord, jsonCopy } from '../json.js';
import { isAssertion } from '../keywords.js';
import { partsOf, runsCode, type Zod, type ZodDefinition } from './zod.js';

const constraints = /^(pattern|format|allOf|(min|max)(imum|Length|Items)|exclusiveM(in|ax)imum)$/;

/** Loosens the JSON Schema that zod wrote for one schema, wherever the schema's real output may not fit it. */
export function loosenOutput(schema: Zod, json: JsonRecord): void {
  const { def } = schema._zod;
  const checks = [def, ...(def.checks ?? []).map((check) => check._zod.def)];
  const drop = (keywords: RegExp): void => {
    for (const keyword of Object.keys(json)) if (keywords.test(keyword)) delete json[keyword];
  };
  // A pattern has no flags in JSON Schema, and some formats are checked by code that admits more than their pattern.
  if (checks.some(({ pattern, format = '' }) => /[imsv]/.test(pattern?.flags ?? '') || /v6$|^base64/.test(format)))
    drop(/^(pattern|allOf)$/);
  // What was checked before `.trim()` or `.toUpperCase()` need not hold after it.
  const firstCheck = def.innerType ? 0 : checks.findIndex(({ check }) => check && check !== 'overwrite');
  if (firstCheck >= 0 && checks.findLastIndex(({ check }) => check === 'overwrite') > firstCheck) drop(constraints);
  // Loosened alternatives may overlap, which `oneOf` would refuse.
  if (def.type === 'union' && json.oneOf && !def.discriminator) {
    json.anyOf = json.oneOf;
    delete json.oneOf;
  }
  allowUndefined(schema, json);
  if (def.innerType && (def.type === 'default' || def.type === 'catch')) allowFallback(def.innerType, json, def);
}

/** JSON leaves out a member that is `undefined`, and writes such an item as `null`. */
function allowUndefined({ _zod: { def } }: Zod, json: JsonRecord): void {
  const orNull = (item: Zod | null | undefined, written: unknown): unknown =>
    item && mayBeUndefined(item) && Object.keys(Object(written)).length > 0
      ? { anyOf: [written, { type: 'null' }] }
      : written;
  if (Array.isArray(json.required) && (def.shape ?? def.valueType)) {
    const required = json.required.filter((key) => !mayBeUndefined(def.shape?.[key] ?? def.valueType));
    json.required = required.length > 0 ? required : undefined;
  }
  if (def.element ?? def.rest) json.items = orNull(def.element ?? def.rest, json.items);
  if (def.items && Array.isArray(json.prefixItems))
    json.prefixItems = json.prefixItems.map((item, at) => orNull(def.items?.[at], item));
}

function mayBeUndefined(root: Zod | undefined): boolean {
  const found = new Set([root]);
  for (const schema of found) {
    if (!schema) continue;
    const { type = '', innerType, out, options = [], left } = schema._zod.def;
    if (/^(any|unknown|optional)$/.test(type)) return true;
    if (/^(default|nonoptional|success)$/.test(type)) continue;
    for (const inner of [innerType, out, left, schema._zod.innerType, ...options]) found.add(inner);
  }
  return false;
}

/** zod does not check the value of `.default()` or `.catch()`, so the schema must admit it even if it does not fit. */
function allowFallback(inner: Zod, json: JsonRecord, def: ZodDefinition): void {
  const value = def.type === 'default' ? def.defaultValue : json.default;
  if (value === undefined) return;
  const parsed = partsOf(inner).some(runsCode) ? undefined : inner.safeParse?.(value);
  if (parsed?.success && canonicalJson(parsed.data) === canonicalJson(value)) return;
  const rules = Object.entries(json).filter(([name]) => isAssertion(name) || name === 'format' || name === '$comment');
  for (const [name] of rules) delete json[name];
  json.anyOf = [Object.fromEntries(rules), { const: jsonCopy(value) }];
}
