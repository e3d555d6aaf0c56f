import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commandLine, printable, printableJson, table } from '../../../src/main/cli/text';

const anyText = fc.string({ unit: fc.nat(0xff).map((code) => String.fromCharCode(code)) });

test('no control character but tab and newline is printed, and JSON keeps its value', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const json = printableJson({ [text]: text });
      expect((printable(text) + json).replace(/[\t\n]/g, '')).not.toMatch(/\p{Cc}/u);
      expect(JSON.parse(json)).toEqual({ [text]: text });
    }),
    { seed: 1 },
  );
});

test('columns line up in any script, and a cell cannot start a row of its own', () => {
  const rows = [
    ['花子', 'idle'],
    ['bob', 'two\nlines'],
  ];
  expect(table(rows)).toBe('花子  idle\nbob   two lines');
});

test('a suggested command gives the shell back the same words', () => {
  const words = ["it's", 'a b', '$(true)', '`x`', '会計', '*', '~', ''];
  const line = `kumiki() { printf '%s\\n' "$@"; }; ${commandLine(...words)}`;
  expect(execFileSync('sh', ['-c', line], { encoding: 'utf8' })).toBe(`${words.join('\n')}\n`);
});

test('a user who came through npx is told to use it again', () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('npm_lifecycle_event', 'npx');
  expect(commandLine('demo')).toBe('npx kumiki demo');
});
