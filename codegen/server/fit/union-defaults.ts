import { own } from '../../../src/json-schema/json.js';
import { GenerateError } from '../../problems.js';
import type { Schema } from '../../schema.js';
import { alternativesOf, definitionsOf, namesIn, ofType, prefixOf, restOf, tagOf } from './shapes.js';

/** Throws if alternatives that one value may fit at once differ in a default, since it would break one's type. */
export function assertDefaultsAgree(root: Schema): void {
  const seen = new Set<string>();

  function visit(schemas: readonly Schema[]): void {
    const all = alternativesOf(schemas, definitionsOf(root));
    const key = JSON.stringify(all);
    if (seen.has(key) || all.some(({ type }) => type === undefined)) return;
    seen.add(key);

    const lists = ofType(all, 'array');
    const longest = Math.max(0, ...lists.map((list) => prefixOf(list).length));
    for (let at = 0; at <= longest; at++)
      visit(lists.map((list) => prefixOf(list)[at] ?? list.items).filter((item) => item !== undefined));

    const objects = ofType(all, 'object');
    const tag = tagOf(objects);
    if (tag) for (const { group } of tag.groups) visit(group);
    else visitMembers(objects);
  }

  function visitMembers(objects: readonly Schema[]): void {
    visit(objects.flatMap(restOf));
    for (const name of namesIn(objects)) {
      const declared = objects.map(({ properties = {} }) => own(properties, name));
      if (new Set(declared.map((each) => JSON.stringify(each?.default))).size > 1)
        throw new GenerateError(
          `the default of ${name} is in one alternative of a union. Give each a literal member, such as kind, to tell them apart`,
        );
      visit(objects.flatMap((object, at): Schema[] => (declared[at] ? [declared[at]] : restOf(object))));
    }
  }

  visit([root]);
}
