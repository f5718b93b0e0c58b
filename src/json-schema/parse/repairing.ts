import { createRepairer } from '../repair/repair.js';
import type { Parse, Parsed, Parser } from './parser.js';

/** Parses as `parser` does, but repairs a value that fails and tries it again. It also refuses misspelt keys. */
export function repairing({ json, parse }: Parser): Parse {
  const { repair, slipsIn } = createRepairer(json);
  return async (given): Promise<Parsed> => {
    let value = given;
    let parsed = await parse(given);
    if (parsed.issues) value = repair(given);
    if (value !== given) parsed = await parse(value);

    const slips = slipsIn(value);
    if (slips.length === 0) return parsed;
    const others = parsed.issues?.filter(({ path }) => !slips.some((slip) => slip.path === path));
    return { issues: [...slips, ...(others ?? [])] };
  };
}
