import type { JsonRecord } from '../json.js';
import { link } from '../link.js';
import { breadthOf } from '../usable.js';
import type { Issue } from '../validator.js';
import { type CompileOptions, compileSchema } from './compile.js';
import { type Leniency, widen } from './widen.js';
import { tooMuchWork } from './work.js';

/** Limits on a peer's schema: its parts, the parts that apply to any one value, and how deeply `$id`s nest. */
const most = { parts: 50_000, breadth: 100_000, nestedIds: 32 };

/** Like `compileSchema`, for a peer's well-formed schema. It throws rather than block the event loop. */
export function compilePeerSchema(schema: JsonRecord, options: CompileOptions & Leniency): (value: unknown) => Issue[] {
  const linked = link(schema);
  const { parts } = linked;
  const isNested = [...parts.values()].some(({ resource }) => resource.depth > most.nestedIds);
  if (isNested || parts.size > most.parts || breadthOf(linked) > most.breadth) throw tooMuchWork();
  widen(linked, options);
  return compileSchema(schema, { ...options, isPeers: true }, linked);
}
