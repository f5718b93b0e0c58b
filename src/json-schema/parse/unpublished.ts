import { whenReady } from '../../loading/lazy.js';
import { callOf } from '../library/call.js';
import { firstOf, issueFrom } from '../library/issues.js';
import type { LibrarySchema } from '../library/standard.js';
import type { Parse, Parsed } from './parser.js';

/** Parses by a library's schema that is never published, and so need not be able to describe itself. */
export function unpublishedParse(schema: LibrarySchema): Parse {
  const call = callOf(schema);
  return (value) =>
    whenReady(
      call(value),
      (result): Parsed =>
        result.issues ? { issues: firstOf(result.issues).map((issue) => issueFrom(issue, value)) } : result,
    );
}
