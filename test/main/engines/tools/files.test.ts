import { chmodSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decode, edited, overwritten } from '../../../../src/main/engines/tools/file-text';
import { readOutputOf } from '../../../../src/renderer/chat/rows/read-output';
import { summarize } from '../../../../src/renderer/chat/rows/tool-summary';
import { makeTools, writeFiles } from '../../../support/tools';

const bytes = (text) => Buffer.from(text, 'latin1');
const BOM = '\xef\xbb\xbf';

describe('a file’s bytes', () => {
  it.each([
    [`${BOM}a\r\nb\r\n`, 'a\nB\nc\n', `${BOM}a\r\nB\r\nc\r\n`],
    ['a\r\nb\nc\r\nd\n', 'new\na\nB\nc\nd\n', 'new\r\na\r\nB\nc\r\nd\n'],
    ['a\nb\n', 'a\r\nb\r\n', 'a\r\nb\r\n'],
    ['caf\xe9\nx\n\xfc\n', '\uFFFD\ny\ncaf\uFFFD\n', '\xfc\ny\ncaf\xe9\n'],
    ['\xe9 = 1, \xfc = 2\n', '\uFFFD = 3, \uFFFD = 2\né\n', '\xe9 = 3, \xfc = 2\n\xc3\xa9\n'],
    ['one \xe9, two \xfc\n', 'two \uFFFD\n', 'two \xfc\n'],
  ])('%j written over with %j', (before, content, after) => {
    expect(overwritten(bytes(before), content).toString('latin1')).toBe(after);
  });

  it.each([
    [`${BOM}a\r\nb\r\n`, 'a\nb', '1\n2\n3', `${BOM}1\r\n2\r\n3\r\n`],
    ['a\r\nb\nc\r\nd', 'a\nb\nc\nd', 'a\nB\nc\nd', 'a\r\nB\nc\r\nd'],
    ['a\nb\r\nc', 'c', 'c\nd', 'a\nb\r\nc\r\nd'],
    ['a\r\nb\r\n', '\nb', '', 'a\r\n'],
    ['a\r\nb\r\n', 'a\r\n', 'a\n', 'a\nb\r\n'],
    ['// caf\xe9\n$a = 1;\n', '= 1', '= $&', '// caf\xe9\n$a = $&;\n'],
    ['caf\xe9 \xe7\xb5\x84\n', 'caf\uFFFD 組', '組 caf\uFFFD', '\xe7\xb5\x84 caf\xe9\n'],
  ])('%j with %j edited to %j', (before, old_string, new_string, after) => {
    const result = edited(bytes(before), { old_string, new_string });
    expect(result.bytes.toString('latin1')).toBe(after);
  });

  it('are all kept when the model writes back what it saw', () => {
    const piece = fc.constantFrom(
      'a',
      '\n',
      '\r\n',
      '\xe9',
      '\xc3\xa9',
      '\xed\xb2\x80',
      '\xf0\x9f',
    );
    fc.assert(
      fc.property(fc.array(piece, { minLength: 1, maxLength: 30 }), (pieces) => {
        const file = bytes(pieces.join(''));
        const seen = decode(file).toWellFormed().replaceAll('\r\n', '\n');
        expect(overwritten(file, seen)).toEqual(file);
        expect(edited(file, { old_string: seen, new_string: seen }).bytes).toEqual(file);
      }),
    );
  });

  it('are not guessed at', () => {
    expect(() => overwritten(bytes('caf\xe9\n'), 'caf\uFFFD\nth\uFFFD\n')).toThrow('unclear which');
    expect(() => edited(bytes('caf\xe9'), { old_string: 'café', new_string: '' })).toThrow(
      '\uFFFD',
    );
    expect(() => edited(bytes('a a'), { old_string: 'a', new_string: '' })).toThrow('2 times');
  });
});

describe('the file tools', () => {
  it('read and change a Latin-1 script, and keep its mode', async () => {
    const { use, worktree } = await makeTools({ files: { 'a.sh': bytes('# \xe9\r\na a\r\n') } });
    const file_path = join(worktree.path, 'a.sh');
    chmodSync(file_path, 0o755);
    expect(await use('read', { file_path })).toBe('1\t# \uFFFD\n2\ta a');
    const edit = { file_path, old_string: 'a', new_string: 'b\n', replace_all: true };
    expect(await use('edit', edit)).toBe('edited a.sh (2 places)');
    expect(readFileSync(file_path, 'latin1')).toBe('# \xe9\r\nb\r\n b\r\n\r\n');
    expect(statSync(file_path).mode & 0o777).toBe(0o755);
  });

  it('read a long file page by page, and say what they cannot read', async () => {
    const long = Array.from({ length: 30_000 }, (_, at) => `line ${at + 1}\n`).join('');
    const png = bytes('\x89PNG\r\n\x1a\n\0');
    const files = { long, wide: 'x'.repeat(200_000), 'd/a.bin': png, 'a.png': png, empty: '' };
    const { use } = await makeTools({ files });
    const read = (file_path, view_range?) => use('read', { file_path, view_range });
    const [, last, next] = /(\d+)\n\[There is more.*\[(\d+), -1/.exec(await read('long'));
    expect(Number(next)).toBe(Number(last) + 1);
    expect(await read('long', [29_999, -1])).toBe('29999\tline 29999\n30000\tline 30000');
    expect(await read('long', [40_000, 40_001])).toBe('[The file ends at line 30000.]');
    expect(await read('wide')).toMatch(/^1\tx{55000}\n\[Line 1 is cut/);
    expect(await read('empty')).toBe('(empty)');
    expect(await read('a.png')).toMatchObject([{ type: 'image' }]);
    await expect(read('d/a.bin')).rejects.toThrow('d/a.bin is a binary file');
    await expect(read('d')).rejects.toThrow('is a folder');
    await expect(read('none')).rejects.toThrow('There is no file none.');
  });

  it('search with context, in any case and in some files, and stay in the worktree', async () => {
    const { use, worktree, root } = await makeTools({
      files: {
        '.gitignore': 'deps\n',
        'src/[id]/a.ts': 'one\r\nPay 12\r\nthree\r\n',
        'src/b.py': bytes('pay \xe9\n'),
        'c.md': '--pay\n',
      },
    });
    writeFiles(worktree.path, { 'deps/x/d.js': 'pay\n' });
    writeFiles(root, { 'outside/e': 'pay\n' });
    symlinkSync(join(root, 'outside'), join(worktree.path, 'link'));
    const grep = (pattern, more = {}) => use('grep', { pattern, ...more });

    expect(await grep('pay')).toBe('c.md:1:--pay\nsrc/b.py:1:pay \uFFFD');
    expect(await grep('--pay')).toBe('c.md:1:--pay');
    expect(await grep('pay', { path: 'deps' })).toBe('deps/x/d.js:1:pay');
    expect(await grep('pay', { ignore_case: true, glob: '*.{ts,md}', files_only: true })).toBe(
      'c.md\nsrc/[id]/a.ts',
    );
    const input = { pattern: 'Pay \\d+', path: 'src/[id]', context: 1 };
    const output = await use('grep', input);
    expect(output).toBe('src/[id]/a.ts-1-one\nsrc/[id]/a.ts:2:Pay 12\nsrc/[id]/a.ts-3-three');
    expect(summarize({ tool: 'grep', input }, output).outcome).toBe('1 match');
    expect(await grep('pay', { glob: 'link/*' })).toBe('no matches');
    await expect(grep('pay', { path: 'link' })).rejects.toThrow();
    await expect(use('read', { file_path: 'link/e' })).rejects.toThrow();
    await expect(grep('(')).rejects.toThrow('The search failed');
    expect(await use('glob', { pattern: '**/*.py' })).toBe('src/b.py');
  });

  it('give the window a file’s text without its numbers', () => {
    expect(readOutputOf('9\ta\tb\n10\t\n[There is more]')).toEqual({
      code: 'a\tb\n',
      range: [9, 10],
      notes: '[There is more]',
    });
    expect(readOutputOf('plain').code).toBe('plain');
  });
});
