import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { mergeInto } from '../../../src/main/git/worktree/checkout';
import { noteUndecided } from '../../../src/main/git/commit/conflict-notes';
import { filesWithNewMarkers } from '../../../src/main/git/commit/markers';
import { markedPlaces } from '../../../src/main/team/worktree/marked-places';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { sh } from './support';

const START = String.raw`printf '\0base' >lock; seq 20 >"it's.js"; ln -s a link; mkdir dir; echo 1 >dir/a; echo 2 >dir/b`;

/** A linked worktree that did `ours`, while `main` did `theirs`. */
function diverged(ours, theirs, start = START) {
  const root = scratch();
  const user = makeRepo(join(root, 'repo'));
  const commit = (repo, script) => {
    sh(repo.path, script);
    return repo.commit({});
  };
  commit(user, start);
  user.git('worktree', 'add', '-q', '-b', 'task', join(root, 'work'));
  const work = repoAt(join(root, 'work'));
  const [own, tip] = [commit(work, ours), commit(user, theirs)];
  const read = (name) => readFileSync(join(work.path, name), 'utf8');
  return { work, own, tip, read, merge: () => mergeInto(work.path, tip, 'the team branch', {}) };
}

const commandsIn = (note) => note.match(/(?<=folder:\n {2}).*/g);

it.each([
  ['a binary file', 'echo a >>lock', 'echo b >>lock', /Your side changed it[^]*work changed it/],
  ['an edit and a deletion', `echo 21 >>"it's.js"`, `rm "it's.js"`, /\+21[^]*work deleted it/],
  ['a deletion and an edit', `rm "it's.js"`, `echo 21 >>"it's.js"`, /side deleted it[^]*\+21/],
  ['a link', 'ln -sfn b link', 'ln -sfn c link', /symbolic link[^]*\+b[^]*\+c/],
  ['a mode', 'echo x >run', 'echo x >run; chmod +x run', /=======[^]*an executable file/],
])('lets either side be chosen after a blind commit: %s', async (_kind, ours, theirs, said) => {
  const { work, own, tip, read, merge } = diverged(ours, theirs);
  const [file, ...rest] = await merge();
  expect([read(file), rest]).toEqual([expect.stringMatching(said), []]);
  const commands = commandsIn(read(file));
  const blind = work.commit({});
  expect(await filesWithNewMarkers(work.path, tip, blind)).toEqual([file]);

  for (const [at, side] of [own, tip].entries()) {
    work.git('reset', '-q', '--hard', blind);
    sh(work.path, commands[at]);
    expect(work.git('ls-tree', work.commit({}), file)).toBe(work.git('ls-tree', side, file));
  }
});

it.each([
  ['two renames', 'mv lock a', 'mv lock b', ['a', 'b'], /renamed to a .* to b in the team branch/],
  ['a rename and a deletion', 'mv lock a', 'rm lock', ['a'], /but deleted in the team branch/],
  ['a file and a folder', 'echo >new', 'mkdir new; echo 1 >new/a', ['new~HEAD'], /in the way/],
  ['a file in a moved folder', 'echo 3 >dir/c', 'mv dir lib', ['lib/c'], /dir\/c added in yours/],
  [
    'a folder that was split',
    'echo 3 >dir/c',
    'mkdir x y; mv dir/a x; mv dir/b y',
    ['MERGE.conflict'],
    /Unclear where to rename dir/,
  ],
])('marks and explains %s', async (_kind, ours, theirs, files, said) => {
  const { work, tip, read, merge } = diverged(ours, theirs);
  expect(await merge()).toEqual(files);
  expect(read(files[0])).toMatch(said);
  expect(await filesWithNewMarkers(work.path, tip, work.commit({}))).toEqual(files);
});

it('is seen through a filter that scrambles the file, and with its markers cut out', async () => {
  const scramble = `${START}; echo 'lock filter=rot' >.gitattributes
    git config filter.rot.clean 'gzip -n'; git config filter.rot.smudge gunzip`;
  const { work, tip, merge } = diverged('echo a >>lock', 'echo b >>lock', scramble);
  await merge();
  sh(work.path, `grep -v '^[<=>]' lock >cut; mv cut lock`);
  expect(await filesWithNewMarkers(work.path, tip, work.commit({}))).toEqual(['lock']);
});

it.each(['true', 'git add -A', 'git commit -qam Merged'])(
  'notes once what a teammate’s own merge left undecided, after: %s',
  async (after) => {
    const edit = (text) => `echo ${text} >>lock; echo ${text} >dir/a; ln -sfn ${text} link`;
    const { work, tip, read } = diverged(edit('x'), edit('y'));
    const markedAfter = async (script) => {
      sh(work.path, script);
      await noteUndecided(work.path, work.git('rev-parse', 'HEAD'), [tip]);
      return filesWithNewMarkers(work.path, tip, work.commit({}));
    };
    const resolveTwo = 'git merge main || true; echo x >dir/a; ln -sfn z link';
    expect(await markedAfter(`${resolveTwo}; ${after}`)).toEqual(['lock']);
    expect(await markedAfter(commandsIn(read('lock'))[0])).toEqual([]);
  },
);

it('shows the marked places of a file, and cuts a long side short', () => {
  const long = Array.from({ length: 500 }, (_, at) => `mine ${at}`);
  const text = ['top', '<<<<<<< HEAD', ...long, '=======', 'theirs', '>>>>>>> x', 'end'];
  expect(markedPlaces('a.js', text.join('\r\n')).split('\n')).toEqual([
    'a.js, line 2:',
    '<<<<<<< HEAD',
    ...long.slice(0, 40),
    ...['…', '=======', 'theirs', '>>>>>>> x'],
  ]);
});
