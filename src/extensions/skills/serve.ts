import { fileURLToPath } from 'node:url';
import { requests } from '../../../generated/skills/methods.js';
import { invalidParams } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import { withLimits } from '../../protocol/support/with-limits.js';
import type { Protected } from '../../server/api/definitions.js';
import type { Extension } from '../../server/api/extension.js';
import { Listing } from '../../server/define/paging.js';
import { perSkillLimits, type SkillLimits, skillsId } from './format.js';
import { Library } from './library.js';

/** The options of `skills`. */
export interface SkillsOptions extends Protected {
  limits?: Partial<SkillLimits>;
  /** Hears of each skill whose SKILL.md or size is at fault. It is then left out, but valid skills in it stay. */
  onInvalid?: (error: Error) => void;
}

const pageSize = 100;

/**
 * Serves every folder under `directory` that has a SKILL.md. All files are read now, and a fault in any throws.
 *
 * @example
 * defineServer({ name: 'docs', version: '1.0.0', extensions: [skills(new URL('skills', import.meta.url))] });
 */
export function skills(directory: string | URL, { limits, scopes }: SkillsOptions = {}): Extension {
  // biome-ignore lint/complexity/noArguments: The signature shows the options, and this needs them whole.
  const options: SkillsOptions | undefined = arguments[1];
  checkSpelling('skills', options, 'limits scopes onInvalid');
  const library = new Library(
    directory instanceof URL ? fileURLToPath(directory) : directory,
    withLimits<SkillLimits>({ ...perSkillLimits, totalBytes: 256 * 2 ** 20, entries: 20_000, depth: 32 }, limits),
    options?.onInvalid,
  );
  const protection = scopes ? { scopes } : {};

  return {
    id: skillsId,
    settings: { directoryRead: true },
    setup(server) {
      for (const { resource, body } of library.files) {
        const { uri, ...definition } = resource;
        server.resource(uri, { ...definition, ...protection }, () => body);
      }
      server
        .method(requests['skills/list'], protection, ({ cursor }) => {
          const [skills, more] = page([...library.skills.values()], cursor);
          return { skills, ...more };
        })
        .method(requests['skills/get'], protection, ({ uri }) => {
          const skill = library.skills.get(uri);
          if (!skill) throw invalidParams(`Unknown skill: ${quote(uri)}`);
          return { skill };
        })
        .method(requests['resources/directory/read'], protection, ({ uri, cursor }) => {
          const children = library.folders.get(uri);
          if (!children) throw invalidParams(`Not a directory: ${quote(uri)}`);
          const [resources, more] = page(children, cursor);
          return { resources, ...more };
        });
    },
  };
}

function page<Item extends { uri: string }>(
  all: Item[],
  cursor: string | undefined,
): [Item[], { nextCursor?: string }] {
  const listed = all.map((description) => ({ key: description.uri, description }));
  const { items, nextCursor } = new Listing(listed).page(cursor, pageSize);
  return [items as Item[], nextCursor ? { nextCursor } : {}];
}
