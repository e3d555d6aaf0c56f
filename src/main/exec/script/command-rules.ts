import { basename } from 'node:path';
import { matchesCommand, specificRules } from '../../project/rules/rules';
import type { Part } from './script';
import type { Word } from './words';

const values = (words: Word[]): string => words.map(({ value }) => value).join(' ');

const tidy = (text: string): string => text.normalize().replace(/\s+/g, ' ');

export const textOf = ({ assignments, words }: Part): string =>
  [...assignments, ...words.map(({ text }) => text)].join(' ');

/** An allow rule must match the part as it stands, with its variables and the program's path. */
export function isAllowedBy(rules: string[], part: Part): boolean {
  const spellings = [textOf(part)];
  if (part.words.every(({ kind, value }) => kind === 'literal' && /^\S+$/.test(value))) {
    spellings.push([...part.assignments, values(part.words)].join(' '));
  }
  return specificRules(rules, 'bash').some(({ specifier }) =>
    spellings.some((spelling) => matchesCommand(specifier, spelling)),
  );
}

/** A deny or ask rule also matches other spellings of the same command. */
export function restrictingRule(rules: string[], parts: Part[]): string | undefined {
  const spellings = parts.flatMap((part) => [
    textOf(part),
    values(part.words),
    values(essence(part.words)),
  ]);
  return specificRules(rules, 'bash').find(({ specifier }) =>
    spellings.some((spelling) => matchesCommand(tidy(specifier), tidy(spelling))),
  )?.text;
}

const OPERATORS = /[|&;<>]+/g;

const spaced = (text: string): string => tidy(text.replace(OPERATORS, ' $& ')).trim();

/** A deny or ask rule such as `curl * | sh`, which no part can match by itself. */
export function spanningRule(rules: string[], phrases: string[]): string | undefined {
  return specificRules(rules, 'bash').find(
    ({ specifier }) =>
      specifier.search(OPERATORS) >= 0 &&
      phrases.some((phrase) => matchesCommand(spaced(specifier), spaced(phrase))),
  )?.text;
}

/** A rule that a part could come to match once its variables are filled in: `git $VERB`. */
export function possibleRule(rules: string[], parts: Part[]): string | undefined {
  const beginnings = parts.flatMap((part) => {
    const words = essence(part.words);
    const open = words.findIndex(({ kind }) => kind === 'dynamic');
    return open < 0 ? [] : `${values(words.slice(0, open))} `;
  });
  return specificRules(rules, 'bash').find(({ specifier }) => {
    const [fixed = ''] = specifier.replace(/:\*$/, ' *').split('*');
    const hasWildcard = fixed !== specifier;
    return beginnings.some(
      (known) => fixed.startsWith(known) || (hasWildcard && known.startsWith(fixed)),
    );
  })?.text;
}

/** The rule that allows this part and nothing else, if there is one. */
export function exactRule(part: Part): string | undefined {
  const text = textOf(part);
  const isFixed = part.words.every(({ kind }) => kind === 'literal') && !/[*\n]/.test(text);
  return isFixed && !/[$`]/.test(part.assignments.join('')) ? `Bash(${text})` : undefined;
}

/** `/usr/bin/git -C dir push` is `git push`. */
function essence([program, ...args]: Word[]): Word[] {
  if (!program) return [];
  const value = basename(program.value);
  let start = 0;
  for (let word = args[0]; value === 'git' && word?.value.startsWith('-'); word = args[start]) {
    start += /^(-[cC]|--git-dir|--work-tree|--namespace)$/.test(word.value) ? 2 : 1;
  }
  return [{ ...program, value }, ...args.slice(start)];
}
