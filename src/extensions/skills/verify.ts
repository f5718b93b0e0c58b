import type { Skill, SkillResource } from '../../../generated/skills/types.js';
import { canonicalJson } from '../../json-schema/json.js';
import { messageOf } from '../../protocol/errors.js';
import { own, quote } from '../../protocol/json.js';
import { brand } from '../../protocol/support/brand.js';
import { type Bytes, fromUtf8 } from '../../protocol/support/bytes.js';
import { decoded } from '../../protocol/support/url.js';
import { isPlain, mainFile } from './format.js';
import { splitSkillFile } from './front-matter.js';

type Reason = 'entry' | 'limit' | 'dynamic' | 'unlisted' | 'size' | 'digest' | 'frontmatter';

/** A skill or one of its files was refused, and nothing of it was handed out. */
export class SkillError extends Error {
  static {
    brand(SkillError, 'SkillError');
  }

  readonly reason: Reason;
  /** The file that it is about. */
  readonly uri: string;

  constructor(reason: Reason, uri: string, problem: string) {
    super(`${quote(uri)}: ${problem}`);
    this.reason = reason;
    this.uri = uri;
  }
}

/** The URI of a skill's folder, with a slash at its end. */
export function rootOf({ uri, frontmatter: { name } }: Skill): string {
  if (uri.endsWith(`/${name}/${mainFile}`) && isPlain(name)) return uri.slice(0, -mainFile.length);
  throw new SkillError('entry', uri, `a skill's URI must end in its name, ${quote(name)}, and ${mainFile}`);
}

/** A skill's files by their decoded path. Throws unless each is inside the skill, once, and SKILL.md is among them. */
export function filesOf(skill: Skill, resources: readonly SkillResource[]): Map<string, SkillResource> {
  const root = rootOf(skill);
  const files = new Map<string, SkillResource>();
  for (const resource of resources) {
    const path = pathUnder(root, resource.uri);
    if (path === undefined) throw new SkillError('entry', resource.uri, 'it is listed, but is not inside the skill');
    if (files.has(path)) throw new SkillError('entry', resource.uri, 'it is listed twice');
    files.set(path, resource);
  }
  if (files.get(mainFile)?.uri !== skill.uri)
    throw new SkillError('entry', skill.uri, 'its own entry does not list it');
  return files;
}

function pathUnder(root: string, uri: string): string | undefined {
  if (!uri.startsWith(root)) return undefined;
  // Some servers put a file's name into the URI as it is, a lone `%` included.
  const names = uri.slice(root.length).split('/').map(decoded);
  return names.every(isPlain) ? names.join('/') : undefined;
}

export async function verifyBytes(bytes: Bytes, { uri, size, digest }: SkillResource): Promise<void> {
  if (bytes.length !== size)
    throw new SkillError('size', uri, `it has ${bytes.length} bytes, but its entry says ${size}`);
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  const hex = Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('');
  if (`sha256:${hex}` !== digest)
    throw new SkillError('digest', uri, 'it does not have the digest that its entry gives');
}

/** Gives the text after the front matter, if that is the same as the entry's. */
export function verifyMainFile(bytes: Uint8Array, { uri, frontmatter: promised }: Skill): string {
  try {
    const { frontmatter, body } = splitSkillFile(fromUtf8(bytes));
    const differing = Object.keys({ ...promised, ...frontmatter }).find(
      (field) => canonicalJson(own(promised, field)) !== canonicalJson(own(frontmatter, field)),
    );
    if (differing !== undefined)
      throw new TypeError(`its front matter differs from its entry's in ${quote(differing)}`);
    return body;
  } catch (error) {
    throw new SkillError('frontmatter', uri, messageOf(error));
  }
}
