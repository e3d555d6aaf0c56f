import { nameOfKey, nameSchema, sameName } from '../../shared/names';

const MOST_LETTERS = 28;
const FILLER = new Set(['a', 'an', 'and', 'for', 'in', 'of', 'please', 'the', 'to', 'with']);

/** A short name from the start of `text`, numbered if it is taken. */
export function proposeName(text: string, taken: string[]): string {
  const words =
    text
      .slice(0, 200)
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  const joined = words
    .filter((word) => !FILLER.has(word))
    .slice(0, 3)
    .join('-');
  const stem = Array.from(joined).slice(0, MOST_LETTERS).join('').replace(/-$/, '') || 'team';
  const isTaken = (name: string): boolean => taken.some((other) => sameName(other, name));

  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}

/** The teams that these branches belong to. A deleted team's branch still holds its name. */
export function teamsOfBranches(branches: string[]): string[] {
  const keys = branches.flatMap((branch) => /^kumiki\/([^/]+)/.exec(branch)?.[1] ?? []);
  return keys.map(nameOfKey);
}

/** Why a new team cannot have this name. */
export function nameProblem(name: string, taken: string[]): string | undefined {
  const twin = taken.find((other) => sameName(other, name));
  if (twin !== undefined) return `A team named ${twin} already exists: choose another name.`;
  return nameSchema.safeParse(name).error?.issues[0]?.message;
}
