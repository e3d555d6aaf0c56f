import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scriptOnlyReads } from '../../../src/main/exec/script/read-only';
import { parseScript } from '../../../src/main/exec/script/script';
import { scratch } from '../../support/scratch';

const PIECES = [
  ...[' ', ' ', '\n', '\t', '\r', ';', '&', '&&', '|', '#', '\\', '\\\n', '!', '=', '~', '*', 'x'],
  ...[
    "'",
    '"',
    '`',
    '\\`',
    '$',
    "$'",
    '$"',
    '$(',
    '$((',
    '$[',
    '${',
    '${x',
    '<(',
    '(',
    ')',
    '{ ',
    '}',
    '[',
    ']',
  ],
  ...[
    '<<E\n',
    "<<'E'\n",
    '<<-E\n',
    '\nE\n',
    '<<<',
    '>',
    '<',
    '>&',
    '2',
    '-',
    'case x in x)',
    'esac',
    'time ',
  ],
  ...['echo ', 'echo ', 'mark', ' mark ', ';mark;', '\nmark\n', '$(mark)', '`mark`'],
];

/** Bash itself is the oracle: it has no program to run here, and `mark` only reports. */
const ORACLE = `PATH=/nowhere
mark() { printf '%s\\n' "$number" >&7; }
number=0
while IFS= read -r -d '' line; do
  (eval "$line"; wait) </dev/null
  number=$((number + 1))
done 7>&1 >/dev/null 2>&1`;

it('a line that is judged to only read runs nothing else in bash, and writes no file', () => {
  const line = fc.array(fc.constantFrom(...PIECES), { minLength: 2, maxLength: 9 });
  const lines = fc
    .sample(line, { seed: 1, numRuns: 30_000 })
    .map((pieces) => `echo ${pieces.join('')}`)
    .filter((text) => /mark|>/.test(text) && scriptOnlyReads(parseScript(text)));
  expect(lines.length).toBeGreaterThan(500);

  const cwd = scratch();
  const input = lines.map((text) => `${text}\0`).join('');
  const marked = execFileSync('bash', ['--norc', '-c', ORACLE], { cwd, input, encoding: 'utf8' });
  expect((marked.match(/\d+/g) ?? []).map((number) => lines[number])).toEqual([]);
  expect(readdirSync(cwd)).toEqual([]);
});
