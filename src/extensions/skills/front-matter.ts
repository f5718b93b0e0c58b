import { parseDocument } from 'yaml';
import { checkSkillFrontmatter } from '../../../generated/skills/checks/server.js';
import type { SkillFrontmatter } from '../../../generated/skills/types.js';
import { describeIssues, issuesOf } from '../../protocol/issues.js';
import { nestsDeeperThan } from '../../protocol/json.js';

const maxLength = 65_536;
const maxDepth = 32;

/** Splits a SKILL.md (without its byte order mark) into front matter and body. Its errors do not name the file. */
export function splitSkillFile(text: string): { frontmatter: SkillFrontmatter; body: string } {
  const start = text.length - text.trimStart().length;
  const rest = text.slice(start);
  if (!/^---[ \t]*\r?\n/.test(rest)) throw new SyntaxError('it must start with YAML front matter, after a line of ---');
  const end = /\n---[ \t]*(?:\r?\n|$)/.exec(rest);
  if (!end) throw new SyntaxError('its front matter needs a closing line of ---');
  if (start + end.index > maxLength) throw new RangeError(`its front matter is over ${maxLength} characters`);

  // The opening `---` is valid YAML. It and any blank lines before it are kept, so errors have the file's line numbers.
  const frontmatter = parseYaml(text.slice(0, start).replace(/[^\n]/g, '') + rest.slice(0, end.index + 1));
  if (!checkSkillFrontmatter(frontmatter)) {
    throw new SyntaxError(`its front matter is invalid: ${describeIssues(issuesOf(checkSkillFrontmatter))}`);
  }
  return { frontmatter, body: rest.slice(end.index + end[0].length) };
}

function parseYaml(source: string): unknown {
  const document = parseDocument(source, { prettyErrors: false, resolveKnownTags: false, stringKeys: true });
  const [error] = document.errors;
  if (error) {
    const line = source.slice(0, error.pos[0]).split('\n').length;
    const problem = describeIssues([{ path: '', message: error.message }]);
    throw new SyntaxError(`its front matter is not YAML: ${problem} (line ${line})`);
  }
  const value: unknown = document.toJS();
  if (nestsDeeperThan(value, maxDepth)) throw new RangeError(`its front matter is nested over ${maxDepth} deep`);
  return JSON.parse(JSON.stringify(value, refuseNonFinite));
}

function refuseNonFinite(_key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  throw new SyntaxError(`its front matter holds ${value}, which JSON cannot carry: put it in quotes`);
}
