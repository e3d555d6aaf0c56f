import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { applyDelta, NOTHING_LIVE } from '../../../../src/shared/agent/live';
import { SETUP_CALL } from '../../../../src/shared/agent/log';
import {
  bash,
  call,
  complete,
  createTask,
  hold,
  on,
  spawn,
  story,
  write,
} from '../../../support/model';
import { makeRepo, repoAt } from '../../../support/repo';
import { scratch } from '../../../support/scratch';
import { BRANCH, errors, makeWorld } from '../../../support/team';
import { lead, worker, told, writesItsFile } from '../../../support/team-scripts';

/** Only without the sandbox can a teammate write a submodule's git folder. */
const NO_SANDBOX = { mode: 'bypassPermissions' };

/** Alice has one task, in a repository with the submodule `my lib`. */
async function withSubmodule(...replies) {
  const world = await makeWorld({
    'team-lead': lead(createTask('a'), spawn('alice')),
    alice: story(on('task_assignment', ...replies, 'Over.')),
  });
  const library = makeRepo(join(world.root, 'library'));
  world.repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'my lib');
  world.repo.commit({});
  return { world, library };
}

describe('worktrees', () => {
  it('runs setup once, and again when a lockfile changes, with each teammate’s own variables', async () => {
    const world = await makeWorld({
      'team-lead': lead(
        createTask('package-lock.json'),
        createTask('b', { blockedBy: ['1'] }),
        createTask('c', { blockedBy: ['2'] }),
        spawn('alice'),
      ),
      alice: story(
        on('task_assignment', ({ task }) => write(task.subject, '{}'), complete(), 'Landed.'),
      ),
    });
    const log = join(await world.sharedFolder(), 'setups');
    let live = NOTHING_LIVE;
    world.api.on(({ delta }) => delta && (live = applyDelta(live, delta)));
    await world.call('stream.watch', { member: 'alice' });
    await world.run({ setup: `echo $KUMIKI_TEAM $KUMIKI_AGENT $KUMIKI_PORT | tee -a '${log}'` });

    expect(readFileSync(log, 'utf8')).toMatch(/^(shop alice \d+\n){2}$/);
    expect(live.outputs[SETUP_CALL]).toMatch(/^(\$ echo .*\nshop alice \d+\n){2}$/);
    const { events } = await world.call('activity.read');
    expect(events).toContainEqual(
      expect.objectContaining({ output: expect.stringContaining('shop alice') }),
    );
  });

  it('does not call a task done whose edits in a submodule would stay behind', async () => {
    const edits = bash('echo edited >"my lib/README.md"; echo patched >patched/README.md; touch a');
    const undo = bash('git -C "my lib" diff | git -C "my lib" apply -R; touch "my lib/built.o"');
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(on('task_assignment', edits, complete(), undo, complete(), 'Landed.')),
    });
    const library = makeRepo(join(world.root, 'library'));
    for (const path of ['my lib', 'patched']) {
      world.repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, path);
    }
    world.repo.git('config', '--file', '.gitmodules', 'submodule.patched.ignore', 'dirty');
    world.repo.commit({});

    expect((await world.run()).status).toBe('finished');
    expect(errors(await world.log('alice'))).toEqual([
      expect.stringContaining('Edits inside a submodule cannot land: my lib.'),
    ]);
    expect(world.repo.filesAt(BRANCH)).toContain('a');
  });

  it('sees edits in a submodule whatever diff.ignoreSubmodules says', async () => {
    const { world } = await withSubmodule(bash('echo edited >"my lib/README.md"'), complete());
    world.repo.git('config', 'diff.ignoreSubmodules', 'dirty');
    expect((await world.run()).status).toBe('stalled');
    expect(errors(await world.log('alice'))).toEqual([expect.stringContaining('land: my lib.')]);
  });

  it.each(['none', 'all'])(
    'lands a submodule’s commit only once others can fetch it (ignore = %s)',
    async (ignore) => {
      const { world, library } = await withSubmodule(
        bash('cd "my lib" && git commit -q --allow-empty -m Fix; cd ..'),
        complete(),
        bash('git -C "my lib" push -q origin HEAD:refs/heads/fix'),
        complete(),
      );
      world.repo.git('config', '--file', '.gitmodules', 'submodule.my lib.ignore', ignore);
      world.repo.commit({});

      expect((await world.run(NO_SANDBOX)).status).toBe('finished');
      expect(errors(await world.log('alice'))).toEqual([
        expect.stringContaining('my lib is at a commit that only this worktree has'),
      ]);
      expect(world.repo.git('rev-parse', `${BRANCH}:my lib`)).toBe(library.git('rev-parse', 'fix'));
    },
  );

  it('lands an unpushed commit of a submodule that the user has too', async () => {
    const { world } = await withSubmodule(
      bash('git -C "my lib" checkout -q "$(cat wanted)"'),
      complete(),
    );
    const own = repoAt(join(world.repo.path, 'my lib'));
    own.git('switch', '-q', '--detach');
    const wanted = own.commit({ 'fix.js': '' });
    world.repo.write({ wanted });
    world.repo.git('add', 'wanted');
    world.repo.git('commit', '-qm', 'Name the fix');

    await world.run(NO_SANDBOX);
    expect(errors(await world.log('alice'))).toEqual([]);
    expect(world.repo.git('rev-parse', `${BRANCH}:my lib`)).toBe(wanted);
  });

  it('says that a new file in a submodule stays behind', async () => {
    const { world } = await withSubmodule(bash('touch a "my lib/new.js"'), complete());
    world.repo.git('config', 'status.showUntrackedFiles', 'no');
    expect((await world.run()).status).toBe('finished');

    // The landing ended its turn, so it hears of this with its next.
    await world.call('message.send', { to: 'alice', text: 'Anything else?' });
    await world.resume();
    const text = expect.stringContaining('New files inside a submodule do not land: my lib.');
    expect(await told(world, 'alice')).toEqual(text);
    const { events } = await world.call('activity.read');
    expect(events.filter(({ level }) => level === 'warning')).toMatchObject([{ text }]);
  });

  it('does not land a task while git cannot read one of its submodules', async () => {
    const damage = bash(
      'echo edited >lib/README.md; echo x >"$(git -C lib rev-parse --git-path index)"',
    );
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(on('task_assignment', damage, writesItsFile, complete(), 'Stuck.')),
    });
    const library = makeRepo(join(world.root, 'library'));
    world.repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'lib');
    world.repo.commit({});

    await world.run(NO_SANDBOX);
    expect(errors(await world.log('alice'))).toEqual([
      expect.stringContaining('The submodules could not be checked'),
    ]);
    expect(world.repo.filesAt(BRANCH)).not.toContain('a.txt');
  });

  it('runs nothing outside the sandbox that a repository inside the worktree names', async () => {
    const marker = join(scratch(), 'ran');
    const nest = bash(
      `git init -q lib; echo 1 >lib/f; git -C lib add f; git -C lib commit -qm Start; git add lib
       git config --file .gitmodules submodule.lib.path lib
       echo 'f filter=mark' >lib/.gitattributes; echo 2 >lib/f
       git -C lib config filter.mark.clean 'touch ${marker}; cat'`,
    );
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(on('task_assignment', nest, complete(), 'Stuck.')),
    });

    await world.run({ mode: 'acceptEdits' });
    await world.call('task.diff', { id: '1' });
    expect(errors(await world.log('alice'))).toEqual([expect.stringContaining('cannot land: lib')]);
    expect(world.repo.filesAt('kumiki/shop/task-1')).toContain('lib');
    expect(existsSync(marker)).toBe(false);
  });

  it('makes a worktree that was deleted by hand again, and does not call its task done', async () => {
    const held = hold();
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(
        on(
          'task_assignment',
          writesItsFile,
          held.before(complete()),
          writesItsFile,
          complete(),
          'Landed.',
        ),
      ),
    });
    await world.start();
    await held.reached;
    rmSync((await world.state('alice')).worktree, { recursive: true });
    held.release();

    await world.finish();
    expect(errors(await world.log('alice'))).toEqual([
      expect.stringContaining('your worktree was removed'),
    ]);
    expect(world.repo.filesAt(BRANCH)).toContain('a.txt');
  });

  it('lands no temporary file that a killed write left', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(
        on('task_assignment', call('AskUser', { question: 'So?' }), complete(), 'Landed.'),
      ),
    });
    await world.start();
    await world.asked('question');
    await world.call('team.stop');
    const left = {
      '.secure-fs-tmp-f6118e4bacd0c5f8': '',
      'new/.secure-fs-tmp-0123456789abcdef': '',
    };
    repoAt((await world.state('alice')).worktree).write({ ...left, 'new/work': '' });

    await world.answer('question', { approve: true });
    await world.resume();
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'new/work']);
  });

  it('lands no included file, not even in the history of a teammate’s own commits', async () => {
    const force = bash('git add -f .env && git commit -qm Oops');
    const world = await makeWorld(
      {
        'team-lead': lead(createTask('a'), spawn('alice')),
        alice: story(on('task_assignment', force, writesItsFile, complete(), 'Landed.')),
      },
      { files: { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' } },
    );
    world.repo.write({ '.env': 'SECRET=1\n' });

    expect(await world.run()).toMatchObject({ status: 'finished', unlanded: [] });
    expect(errors(await world.log('alice'))).toEqual([]);
    expect(world.repo.git('log', '--format=', '--name-only', `main..${BRANCH}`)).toBe('a.txt');
  });

  it('starts from a snapshot of uncommitted changes only when asked', async () => {
    const world = await makeWorld({});
    world.repo.write({ 'new.txt': 'Mine\n' });
    expect((await world.start()).warnings.join()).toContain('1 uncommitted change');
    await world.start({}, { name: 'other', includeChanges: true });

    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md']);
    expect(world.repo.filesAt('kumiki/other/main')).toEqual(['README.md', 'new.txt']);
    expect(world.repo.git('status', '--porcelain')).toBe('?? new.txt');
  });

  it.each(['merge side', 'rebase side', 'stash pop'])(
    'does not include the conflicts that git %s left',
    async (command) => {
      const { repo, start, call } = await makeWorld({});
      repo.git('switch', '-qc', 'side');
      repo.commit({ 'README.md': 'Side\n' });
      repo.git('switch', '-q', 'main');
      repo.write({ 'README.md': 'Stashed\n' });
      repo.git('stash');
      repo.commit({ 'README.md': 'Main\n' });
      expect(() => repo.git(...command.split(' '))).toThrow();

      await expect(start({}, { includeChanges: true })).rejects.toThrow(
        'unresolved conflicts in README.md',
      );
      expect(await call('team.list')).toEqual([]);
      expect(repo.git('status', '--porcelain')).toBe('UU README.md');
    },
  );

  it('deletes a team only when it is still, and keeps what is not merged', async () => {
    const held = hold();
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(on('task_assignment', writesItsFile, held.before(complete()), 'Landed.')),
    });
    await world.start();
    await held.reached;
    await expect(world.call('team.delete')).rejects.toThrow('team-lead, alice');
    held.release();
    await world.finish();
    const { worktree } = await world.state('alice');

    expect(await world.call('team.delete')).toMatchObject({ kept: [BRANCH] });
    expect(await world.call('team.list')).toEqual([]);
    expect(existsSync(worktree)).toBe(false);
    expect(world.repo.git('branch', '--list', 'kumiki/*').trim()).toBe(BRANCH);
  });

  it('keeps the branch of a deleted team that is another team’s base', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: worker,
    });
    await world.run();
    await world.call('team.create', { name: 'next', repo: world.repo.path, base: BRANCH });

    expect(await world.call('team.delete')).toMatchObject({ kept: [BRANCH] });
    expect(world.repo.filesAt(BRANCH)).toContain('a.txt');
  });
});
