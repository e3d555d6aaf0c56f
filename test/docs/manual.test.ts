import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../src/main/cli/program';
import { kumikiFileSchema } from '../../src/main/project/kumiki-file';
import { engineSettingSchema } from '../../src/shared/agent/engines';
import { sandboxSettingSchema } from '../../src/shared/project/sandbox';
import { settingsSchema } from '../../src/shared/project/settings';

const PAGES = readdirSync('docs').filter((name) => name.endsWith('.md'));

const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const sorted = (names) => [...new Set(names)].sort();
const flagsIn = (text) => all(text, /(?<![\w-])(--[a-z][a-z-]*)/g);

/** Without its fenced examples. */
const proseOf = (path) => readFileSync(path, 'utf8').replace(/^```[^]*?^```$/gm, '');

/** Up to the next heading. */
const sectionOf = (page, heading) =>
  proseOf(`docs/${page}`)
    .split(/^#+ /m)
    .find((section) => section.startsWith(`${heading}\n`));

/** The code in the first cell of each of a section's table rows. */
const namesIn = (page, heading) =>
  all(sectionOf(page, heading), /^\|([^|]+)\|/gm).flatMap((cell) => all(cell, /`([^`]+)`/g));

describe('the command reference', () => {
  const optionsIn = (heading) => flagsIn(namesIn('command-line.md', heading).join(' '));
  const common = optionsIn('Every command');
  const ownFlags = (flags) => sorted(flags.filter((flag) => !common.includes(flag)));
  const flagsOf = ({ options }) => options.filter(({ hidden }) => !hidden).map(({ long }) => long);
  const leavesOf = (parent, path = []) =>
    parent.commands.flatMap((command) => {
      const words = [...path, command.name()];
      return command.commands.length > 0 ? leavesOf(command, words) : [[words.join(' '), command]];
    });
  const program = createProgram({});

  test('has an entry for each command, with exactly its options', () => {
    const entries = all(proseOf('docs/command-line.md'), /^- `kumiki (.*(?:\n .*)*)/gm);
    const documented = entries.map((entry) => {
      const [name] = /^[a-z][a-z-]*(?: [a-z][a-z-]*)?/.exec(entry);
      const shared = entry.includes('(#team-options)') ? optionsIn('Team options') : [];
      return [name, ownFlags([...flagsIn(entry), ...shared])];
    });
    const real = leavesOf(program).map(([name, command]) => [name, ownFlags(flagsOf(command))]);
    expect(Object.fromEntries(documented)).toEqual(Object.fromEntries(real));
  });

  test('lists the options that commands have in common', () => {
    const lists = leavesOf(program).map(([, command]) => flagsOf(command));
    const onEvery = lists[0].filter((flag) => lists.every((list) => list.includes(flag)));
    expect(sorted(common)).toEqual(sorted(['--help', ...flagsOf(program), ...onEvery]));
  });
});

describe('the reference of settings', () => {
  const { sandbox, ...engine } = engineSettingSchema.shape;
  const engineGrants = Object.keys(sandbox.unwrap().shape).map((key) => `sandbox.${key}`);

  test.each([
    ['settings.md', 'Your settings', Object.keys(settingsSchema.shape)],
    ['settings.md', "A repository's settings", Object.keys(kumikiFileSchema.shape)],
    ['grants.md', 'Writing grants down', Object.keys(sandboxSettingSchema.options[1].shape)],
    ['engines.md', 'Another agent', [...Object.keys(engine), ...engineGrants]],
  ])('%s, "%s", has exactly the keys that are read', (page, heading, keys) => {
    expect(sorted(namesIn(page, heading))).toEqual(sorted(keys));
  });

  test('gives the real defaults', () => {
    const rows = sectionOf('settings.md', 'Your settings').matchAll(/^\| `(\w+)` +\| `(.+?)`/gm);
    const real = Object.entries(settingsSchema.parse({}))
      .filter(([, value]) => typeof value !== 'object')
      .map(([key, value]) => [key, String(value)]);
    expect(Object.fromEntries([...rows].map((row) => row.slice(1)))).toEqual(
      Object.fromEntries(real),
    );
  });
});

describe('links', () => {
  const linksIn = (path) =>
    all(proseOf(path).replace(/`[^`\n]*`/g, ''), /\]\((?!https?:)([^)]+)\)/g);

  /** As GitHub makes them. */
  const anchorsIn = (path) =>
    all(proseOf(path), /^#+ (.+)/gm).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );

  function resolves(from, link) {
    const [file, anchor] = link.split('#');
    const path = file ? join(dirname(from), file) : from;
    return existsSync(path) && (anchor === undefined || anchorsIn(path).includes(anchor));
  }

  test('each leads to a file and a heading that exist', () => {
    const broken = ['README.md', 'CHANGELOG.md', ...PAGES.map((name) => `docs/${name}`)].flatMap(
      (path) =>
        linksIn(path)
          .filter((link) => !resolves(path, link))
          .map((link) => `${path}: ${link}`),
    );
    expect(broken).toEqual([]);
  });

  test('the index has every page', () => {
    expect(sorted(['README.md', ...linksIn('docs/README.md')])).toEqual(sorted(PAGES));
  });
});

test.each(['architecture.md', 'testing.md'])('the source paths in %s exist', (page) => {
  const paths = all(proseOf(`docs/${page}`), /`([\w.-]+\/[\w./-]*|[\w.-]+\.[jt]sx?)`/g);
  const exists = (path) => ['src/main', 'src', '.'].some((root) => existsSync(join(root, path)));
  expect(paths.length).toBeGreaterThan(10);
  expect(paths.filter((path) => !exists(path))).toEqual([]);
});
