import { edgeCounter, type PlannedTask } from './plan';
import { referencesIn, statementsIn, type Reference, type Statement } from './statements';

/** An item of the plan, in order. One that is ticked has no task, and can still be named. */
export interface PlanStep {
  label?: string;
  task?: PlannedTask;
}

/** A heading such as "Phase 2: Foundational", and the steps under it. */
export interface PlanSection {
  title: string;
  from: number;
  to: number;
}

/** A line of the plan, and the step whose text it is. */
export interface PlanLine {
  text: string;
  number: number;
  step?: number;
}

const NUMBERED = /\b(?:phase|stage|milestone|user story) \d+(?:\.\d+)*(?!\d|\+)/g;
const NOTHING = /^[\s:]*(?:none|nothing|n\/a|[-–—]|$)/i;
const MOST_SECTIONS = 200;

/** "phase 2" and "foundational", for "Phase 2: Foundational (Blocking)". */
function namesOf({ title }: PlanSection): string[] {
  const lower = title.toLowerCase();
  const name = /^\W*(?:phase|stage|milestone) [\d.]+\W+(\p{L}[\p{L} ]*\p{L})(?![\p{L} ]*\d)/u;
  return [...(lower.match(NUMBERED) ?? []), name.exec(lower)?.[1] ?? []].flat();
}

/** The place of each name, or -1 for one that stands twice. */
function placesOf(names: (string | undefined)[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [at, name] of names.entries()) if (name) places.set(name, places.has(name) ? -1 : at);
  return places;
}

const span = (from: number, to: number): number[] =>
  Array.from({ length: Math.max(to - from, 0) }, (_, at) => from + at);

/** Makes edges of what the lines say about order. The answer is the lines that say more than that. */
export function linkAsStated(
  steps: PlanStep[],
  sections: PlanSection[],
  lines: PlanLine[],
): number[] {
  const labels = placesOf(steps.map(({ label }) => label));
  const named = sections
    .map((section) => ({ ...section, names: namesOf(section) }))
    .filter(({ names, from, to }) => names.length > 0 && to > from)
    .slice(0, MOST_SECTIONS);
  const count = edgeCounter();
  const unread = new Set<number>();

  /** Undefined if it names no step, or several. */
  function stepsOf({ first, last = first }: Reference): number[] | undefined {
    // "T004-007" leaves out the letters.
    const end = labels.get(last) ?? labels.get(first.replace(/[\d.]+$/, '') + last) ?? -1;
    const start = labels.get(first) ?? -1;
    if (start < 0 || end < start) return undefined;
    count(end - start);
    return span(start, end + 1);
  }

  function sectionsIn(words: string): number[] {
    const lower = ` ${words.toLowerCase().replace(/[^\p{L}\d.+]+|\.(?!\d)/gu, ' ')} `;
    const found = named.filter(({ names }) => names.some((name) => lower.includes(` ${name} `)));
    // "Phase 3+" is that phase and all after it.
    const onward = /(\w+ [\d.]+)\+/.exec(lower)?.[1] ?? '';
    const first = named.find(({ names }) => names.includes(onward));
    if (first) found.push({ ...first, to: steps.length });
    count(found.reduce((sum, { from, to }) => sum + to - from, 0));
    return found.flatMap(({ from, to }) => span(from, to));
  }

  /** False if it states an order, and not all of that became edges. */
  function link({ subject, object, subjectWaits, isCertain }: Statement, step?: number): boolean {
    const resolve = (words: string): (number[] | undefined)[] =>
      referencesIn(words, isCertain).map(stepsOf);
    const objects = resolve(object);
    const subjects = step === undefined ? resolve(subject) : [[step]];
    const [left, right] = [subjects, objects].map((found) => found.flatMap((one) => one ?? []));
    if (!left || !right) return false;

    // A heading's name can be any word, so it counts only beside the plan, and in the plan's order.
    const isByHeading = step === undefined && (left.length === 0 || right.length === 0);
    const sides = [
      isByHeading && left.length === 0 ? sectionsIn(subject) : left,
      isByHeading && right.length === 0 ? sectionsIn(object) : right,
    ] as const;
    const [waiting, blockers] = subjectWaits ? sides : [sides[1], sides[0]];
    count(waiting.length * blockers.length);
    for (const at of waiting) {
      for (const other of blockers) {
        const key = steps[other]?.task?.key;
        if (key && (isByHeading ? other < at : other !== at)) steps[at]?.task?.after.add(key);
      }
    }
    if (waiting.length > 0 && blockers.length > 0) {
      return isByHeading || !isCertain || !objects.includes(undefined);
    }
    const namesSteps = step === undefined ? sides.some(({ length }) => length > 0) : false;
    const meantSteps =
      isCertain && (step === undefined || objects.length > 0 || /^\s*:/.test(object));
    return NOTHING.test(object) || !(namesSteps || meantSteps);
  }

  for (const { text, number, step } of lines) {
    for (const statement of statementsIn(text)) if (!link(statement, step)) unread.add(number);
  }
  return [...unread];
}
