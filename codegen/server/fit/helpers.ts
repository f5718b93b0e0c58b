/* The source of the fixed functions that a module's fits and checks call. A module holds only those that it needs. */

/** Works out a result once for each key and value. Without it, a recursive union would take exponential time. */
export const recall = `function recall(seen, key, value, work) {
  if (typeof value !== "object") return work();
  const results = seen.get(key) ?? seen.set(key, new Map()).get(key);
  if (!results.has(value)) results.set(value, work());
  return results.get(value);
}`;

/** What JSON makes of a value, without looking inside it. */
export const asSent = `function asSent(value) {
  const sent = typeof value?.toJSON === "function" ? value.toJSON() : value;
  return sent === undefined || (typeof sent === "number" && !Number.isFinite(sent)) ? null : sent;
}`;

/** Whether a call has no arguments. */
export const isLeftOut = `function isLeftOut(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) && Object.values(value).every((item) => item === undefined);
}`;

/** Whether two fitted copies of a value are alike wherever both have a member. One may have read a string as a date. */
const agree = `function agree(one, other) {
  if (Object.is(one, other)) return true;
  if (one instanceof Date || other instanceof Date) return one instanceof Date && other instanceof Date;
  if (typeof one !== "object" || typeof other !== "object" || one === null || other === null) return true;
  return Object.keys(one).every((key) => !Object.hasOwn(other, key) || agree(one[key], other[key]));
}`;

/** Merges two fitted copies of a value. A class instance was not copied and so lacks nothing, and is used as it is. */
const merge = `function merge(one, other) {
  if (one === other || typeof one !== "object" || typeof other !== "object" || one === null || other === null) return one;
  if (Array.isArray(one)) return one.map((item, index) => merge(item, other[index]));
  const whole = [one, other].find((each) => Object.getPrototypeOf(each) !== Object.prototype);
  if (whole) return whole;
  const changes = Object.entries(other).filter(([key, item]) => !Object.hasOwn(one, key) || one[key] !== item);
  if (changes.length === 0) return one;
  return { ...one, ...Object.fromEntries(changes.map(([key, item]) => [key, Object.hasOwn(one, key) ? merge(one[key], item) : item])) };
}`;

/** How many parts of a value pass a test. */
const tally = `function tally(value, test) {
  const parts = typeof value === "object" && value !== null ? Object.values(value) : [];
  return parts.reduce((sum, part) => sum + tally(part, test), test(value) ? 1 : 0);
}`;

/**
 * Fits a value to the alternatives that grade it highest, and merges the copies. If they disagree on whether a string
 * is a date, the largest copy wins, or else the one with the fewest dates, and copies that conflict with it are left
 * out. An output that fits no alternative keeps the members of them all, so that the check can say what is wrong.
 */
const fitBest = `function fitBest(value, seen, alternatives) {
  const grades = alternatives.map(([grade]) => grade(value, seen));
  const best = Math.max(...grades);
  const copies = alternatives.filter((_, at) => grades[at] === best).map(([, fit]) => (fit ? fit(value, seen) : value));
  let all = copies[0];
  if (copies.slice(1).every((copy) => agree(copy, all) && (all = merge(all, copy)))) return all;
  const ranked = copies.map((copy) => ({ copy, size: tally(copy, () => true), dates: tally(copy, (part) => part instanceof Date) }));
  ranked.sort((one, other) => other.size - one.size || one.dates - other.dates);
  return ranked.map(({ copy }) => copy).reduce((all, copy) => (agree(all, copy) ? merge(all, copy) : all));
}`;

/** `fitBest`, and what it and its callers need. */
export const unionHelpers: readonly string[] = [recall, agree, merge, tally, fitBest];
