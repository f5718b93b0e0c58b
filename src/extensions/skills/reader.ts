import type { Skill, SkillResource } from '../../../generated/skills/types.js';
import type { ClientMethods } from '../../client/calling/client.js';
import { ClientError } from '../../client/errors.js';
import type { CallOptions } from '../../client/options.js';
import { quote } from '../../protocol/json.js';
import { type Bytes, fromBase64, toUtf8 } from '../../protocol/support/bytes.js';
import { isPlain, mainFile, type perSkillLimits } from './format.js';
import { filesOf, rootOf, SkillError, verifyBytes } from './verify.js';

export interface ReaderOptions {
  readonly allowDynamic: boolean;
  readonly limits: typeof perSkillLimits;
}

interface Reader {
  readonly files: string[];
  read(path: string, options?: CallOptions): Promise<Uint8Array>;
}

/** Reads the files of one entry, and no others. Throws, before anything is fetched, if the entry is unacceptable. */
export function readerOf(client: ClientMethods, skill: Skill, { allowDynamic, limits }: ReaderOptions): Reader {
  const root = rootOf(skill);
  const assertFits = (files: readonly Pick<SkillResource, 'size'>[]): void => {
    const { skillFiles, skillBytes } = limits;
    if (files.length > skillFiles)
      throw new SkillError('limit', skill.uri, `the skill has over ${skillFiles} files (limits.skillFiles)`);
    if (files.reduce((sum, { size }) => sum + size, 0) > skillBytes)
      throw new SkillError('limit', skill.uri, `the skill is over ${skillBytes} bytes (limits.skillBytes)`);
  };

  if (skill.resources === 'dynamic') {
    if (!allowDynamic) throw new SkillError('dynamic', skill.uri, 'its files cannot be verified (allowDynamic)');
    const fetched = new Map<string, { size: number }>();
    return {
      files: [mainFile],
      async read(path, options) {
        const names = namesIn(path);
        if (!names.every(isPlain)) throw new SkillError('unlisted', root + path, 'it is not inside the skill');
        const uri = root + names.map(encodeURIComponent).join('/');
        const bytes = await fetchBytes(client, uri, options);
        assertFits([...new Map(fetched).set(uri, { size: bytes.length }).values()]);
        fetched.set(uri, { size: bytes.length });
        return bytes;
      },
    };
  }

  assertFits(skill.resources);
  const files = filesOf(skill, skill.resources);
  return {
    files: [...files.keys()],
    async read(path, options) {
      const wanted = namesIn(path).join('/');
      // macOS may store an accent apart from its letter, while a link to the file has them joined.
      const file = files.get(wanted) ?? [...files].find(([name]) => name.normalize() === wanted.normalize())?.[1];
      if (!file) throw new SkillError('unlisted', root + path, "the skill's entry does not list it");
      const bytes = await fetchBytes(client, file.uri, options);
      await verifyBytes(bytes, file);
      return bytes;
    },
  };
}

/** Resolves `.` and `..` as a file system would. A path that leaves the skill keeps a `..`. */
function namesIn(path: string): string[] {
  const names: string[] = [];
  for (const name of path.split('/')) {
    if (name === '..' && isPlain(names.at(-1) ?? '')) names.pop();
    else if (name !== '.') names.push(name);
  }
  return names;
}

/** Goes past the client's cache, whose copy may be older than the entry. */
async function fetchBytes(client: ClientMethods, uri: string, options?: CallOptions): Promise<Bytes> {
  const { contents } = await client.readResource(uri, { cache: false, ...options });
  const content = contents.find((each) => each.uri === uri);
  if (!content) throw new ClientError('invalid', `The server's answer does not hold ${quote(uri)}`);
  if ('text' in content) return toUtf8(content.text);
  try {
    return fromBase64(content.blob);
  } catch (cause) {
    throw new ClientError('invalid', `The blob of ${quote(uri)} is not Base64`, { cause });
  }
}
