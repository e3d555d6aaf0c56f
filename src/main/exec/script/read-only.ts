import { basename } from 'node:path';
import type { Part, Script } from './script';
import type { Word } from './words';

/**
 * A program is listed only if no argument makes it write or run anything, or else with the options
 * that are known to be harmless. Whatever is not listed does not count as reading.
 */
type Test = (args: string[]) => boolean;

const isOption = (arg: string): boolean => arg.startsWith('-') && arg !== '-' && arg !== '--';
const operands = (args: string[]): string[] => args.filter((arg) => !isOption(arg));

const only =
  (allowed: RegExp): Test =>
  (args) =>
    args.filter(isOption).every((arg) => allowed.test(arg));

/** A long option may be shortened, and short ones may be joined, so both count. */
const without =
  (long: string[], short = ''): Test =>
  (args) =>
    args.filter(isOption).every((arg) => {
      if (!arg.startsWith('--')) return !Array.from(short).some((letter) => arg.includes(letter));
      const [name = ''] = arg.slice(2).split('=');
      return name === 'text' || !long.some((option) => option.startsWith(name));
    });

const always: Test = () => true;

/** These never open what their arguments name. */
const TEXT_ONLY = new Set(['echo', 'true', 'false', 'pwd', 'sleep', 'basename', 'dirname', 'tr']);
/** A glob may expand to something like an option, which can do no harm to these. */
const TAKE_GLOBS = new Set(['cat', 'head', 'tail', 'ls', 'wc', 'grep', 'stat', 'du']);

/** `sed` only to print lines: `-n 1,20p`. */
const sed: Test = ([option, program = '', ...files]) =>
  option === '-n' && /^(\d+|\$)(,(\d+|\$))?p$/.test(program) && !files.some(isOption);

const PROGRAMS = new Map<string, Test>(
  Object.entries({
    cat: always,
    head: always,
    tail: always,
    nl: always,
    cut: always,
    cmp: always,
    stat: always,
    which: always,
    readlink: always,
    realpath: always,
    cd: (args) => args.length === 1 && !/^[-+]/.test(args[0] ?? '-'),
    ls: without(['dereference'], 'L'),
    wc: without(['files0-from']),
    du: without(['files0-from', 'dereference'], 'L'),
    diff: only(/^(-[uqbwiBN]+|-U\d*|--brief)$/),
    grep: without(['dereference-recursive', 'file', 'exclude-from'], 'Rf'),
    rg: without(['pre', 'hostname-bin', 'search-zip', 'follow', 'file', 'ignore-file'], 'zLf'),
    sort: only(/^(-[bdfghnruVz]+|-[kt].*)$/),
    // A second operand is the file that it writes.
    uniq: (args) => args.every((arg) => /^-[cdiu]+$/.test(arg)),
    find: only(
      /^-(i?name|i?path|i?regex|type|(max|min)depth|not|and|or|a|o|print0?|prune|empty|size|newer|mtime|mmin|\d+\w?)$/,
    ),
    sed,
    git,
  }),
);

const inspects = without([
  'output',
  'ext-diff',
  'textconv',
  'filters',
  'show-signature',
  'no-index',
  'help',
]);

/** `branch` and `tag` create what they are given, unless they are told to list. */
const lists =
  (options: RegExp): Test =>
  (args) =>
    only(options)(args) &&
    (operands(args).length === 0 || /^(-l|--list|--contains|--(no-)?merged)$/.test(args[0] ?? ''));

const subcommand =
  (...names: string[]): Test =>
  ([name = '', ...args]) =>
    names.includes(name) && inspects(args);

const INSPECTING = [
  'status',
  'log',
  'show',
  'diff',
  'diff-tree',
  'shortlog',
  'rev-list',
  'rev-parse',
  'ls-files',
  'ls-tree',
  'cat-file',
  'merge-base',
  'name-rev',
  'show-ref',
  'for-each-ref',
  'check-ignore',
  'cherry',
];

const GIT_COMMANDS = new Map<string, Test>([
  ...INSPECTING.map((name): [string, Test] => [name, inspects]),
  ['blame', without(['contents', 'textconv', 'help'], 'S')],
  ['describe', only(/^--(tags|always|long|all|abbrev=\d+)$/)],
  ['grep', without(['open-files-in-pager', 'textconv', 'no-index', 'help'], 'Of')],
  [
    'branch',
    lists(
      /^(-[alrv]+|--(list|all|remotes|verbose|show-current|contains|(no-)?merged|(sort|format)=.*))$/,
    ),
  ],
  ['tag', lists(/^(-l|-n\d*|--(list|contains|(no-)?merged|(sort|format)=.*))$/)],
  ['remote', (args) => args.every((arg) => arg === '-v')],
  ['stash', subcommand('list', 'show')],
  ['worktree', subcommand('list')],
  ['reflog', (args) => args.length === 0 || subcommand('show')(args)],
]);

function git(args: string[]): boolean {
  const options = args[0] === '-C' ? args.slice(2) : args;
  const [name = '', ...rest] = options[0] === '--no-pager' ? options.slice(1) : options;
  return name === '--version' || (GIT_COMMANDS.get(name)?.(rest) ?? false);
}

export function partOnlyReads({ assignments, words }: Part): boolean {
  const [program, ...args] = words;
  if (program?.kind !== 'literal' || assignments.length > 0) return false;
  if (TEXT_ONLY.has(program.value)) return true;
  const isKnown = ({ kind }: Word): boolean =>
    kind === 'literal' || (kind === 'glob' && TAKE_GLOBS.has(program.value));
  const test = PROGRAMS.get(program.value);
  return test !== undefined && args.every(isKnown) && test(args.map(({ value }) => value));
}

/** By its text alone; which files it reads is another question. */
export function scriptOnlyReads(script: Script): boolean {
  if (script.unclear !== undefined || script.intricate || script.writes.length > 0) return false;
  return script.parts.every((part) => part.transparent || partOnlyReads(part));
}

/** It is known to show or copy the files that it is given, whatever else it does. */
export function revealsFiles({ words: [program] }: Part): boolean {
  const name = basename(program?.value ?? '');
  return (
    PROGRAMS.has(name) || /^(\.|source|cp|awk|jq|less|more|tac|base64|xxd|od|strings)$/.test(name)
  );
}

/** The arguments that may name a file to read. */
export function fileArguments({ words: [program, ...args] }: Part): Word[] {
  if (!program || TEXT_ONLY.has(program.value)) return [];
  const named = args.flatMap((word) => {
    if (!isOption(word.value)) return [word];
    const at = word.value.indexOf('=');
    return at < 0 ? [] : [{ ...word, value: word.value.slice(at + 1) }];
  });
  if (program.value === 'grep' || program.value === 'rg') {
    // The first operand is the pattern, unless an option gives one or none is needed.
    const hasPattern = without(['regexp', 'file', 'files'], 'ef')(args.map(({ value }) => value));
    const pattern = args.find(({ value }) => !isOption(value) && value !== '--');
    return named.filter((word) => !hasPattern || word !== pattern || word.kind !== 'literal');
  }
  if (program.value !== 'git') return named;
  // `git show HEAD:.env`
  return named.flatMap((word) => [word, { ...word, value: word.value.replace(/^[^:]*:/, '') }]);
}

/** It prints from files that it finds by itself, so no rule about single files can be checked. */
export function searchesFolders({ words }: Part): boolean {
  const [program, ...args] = words.map(({ value }) => value);
  if (program === 'git') return args.includes('grep');
  if (program === 'grep') return !without(['recursive', 'directories'], 'rd')(args);
  return program === 'rg' || program === 'diff';
}
