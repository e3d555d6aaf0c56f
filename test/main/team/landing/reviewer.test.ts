import { expect, it } from 'vitest';
import { bash, call, complete, hold, on, spawn, story, write } from '../../../support/model';
import { BRANCH, errors, makeWorld, results } from '../../../support/team';
import { lead, owned, worker } from '../../../support/team-scripts';

const submit = (...findings) => call('SubmitReview', { summary: 'Read it.', findings });
const finding = (text, line = 1) => ({ path: 'cart.txt', line, text });
const planner = lead(owned('cart', 'alice'), spawn('alice'));
const reviews = (world) => world.server.requests.filter(({ member }) => member === 'task-reviewer');

it('sends its findings to the owner, from a fresh context that can run tests and change nothing', async () => {
  const world = await makeWorld(
    {
      'team-lead': planner,
      alice: story(
        on(
          'task_assignment',
          write('cart.txt', 'wrong\n'),
          complete(),
          write('cart.txt', 'right\n'),
          complete('Fixed.'),
        ),
      ),
      'task-reviewer': story(
        on('What the first review found', bash('cat cart.txt made.txt; ls'), submit()),
        on(
          'Review task',
          write('cart.txt', 'mine\n'),
          bash('cat cart.txt made.txt; echo mine >cart.txt; touch litter'),
          submit(finding('No such line', 9)),
          submit(finding('It is wrong.')),
        ),
      ),
    },
    { files: { '.gitignore': 'made.txt\n' } },
  );
  const options = {
    reviewer: true,
    reviewerModel: 'claude-haiku-4-5',
    setup: 'echo set-up >made.txt',
  };
  expect((await world.run({ ...options, mode: 'bypassPermissions' })).status).toBe('finished');

  expect(world.repo.filesAt(BRANCH)).toEqual(['.gitignore', 'cart.txt']);
  expect(world.repo.show(BRANCH, 'cart.txt')).toBe('right');
  expect(errors(await world.log('alice'))).toEqual([
    expect.stringContaining('cart.txt:1 (from task-reviewer): It is wrong.\n> wrong'),
  ]);
  const [edit, first, misplaced, , second] = results(await world.log('task-reviewer'));
  expect([edit.isError, misplaced.isError]).toEqual([true, true]);
  expect(first.output).toContain('wrong\nset-up');
  expect(second.output).toContain('right\nset-up');
  expect(second.output).not.toContain('litter');

  const starts = reviews(world).filter(({ step }) => step === 0);
  expect(starts.map(({ body }) => body.model)).toEqual(['claude-haiku-4-5', 'claude-haiku-4-5']);
  expect(starts[0].text).toMatch(/Review task #1: cart[^]*\+wrong/);
  expect(starts[1].text).toMatch(/Fixed\.[^]*It is wrong\.[^]*\+right/);

  const { reviewers, members, usage } = await world.call('team.show');
  expect(reviewers).toMatchObject([{ name: 'task-reviewer', model: 'claude-haiku-4-5' }]);
  expect(reviewers[0].usage.cost).toBeGreaterThan(0);
  const sum = [...reviewers, ...members].reduce((all, one) => all + one.usage.cost, 0);
  expect(usage.cost).toBeCloseTo(sum, 8);
});

it('leaves it to the user after two rounds, and repeats no review after a stop', async () => {
  const held = hold();
  const world = await makeWorld({
    'team-lead': planner,
    alice: story(
      on('task_assignment', write('cart.txt', 'cart\n'), complete(), complete('It is right.')),
    ),
    'task-reviewer': story(
      on('Review task', bash('cat cart.txt'), held.before(submit(finding('No.')))),
    ),
  });
  await world.start({ reviewer: true });
  await held.reached;
  await world.api.close();
  held.release();

  const second = world.open();
  await second.call('team.resume', { team: 'shop' });
  const pending = async () =>
    (await world.store.requests.list()).filter(({ status }) => status === 'pending');
  await expect.poll(pending, { timeout: 60_000 }).toMatchObject([
    {
      type: 'review',
      target: 'user',
      payload: { findings: [{ text: 'No.', by: 'task-reviewer' }] },
    },
  ]);
  await second.close();

  const third = world.open();
  await third.call('team.resume', { team: 'shop' });
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md']);
  await third.call('request.answer', { team: 'shop', id: (await pending())[0].id, approve: true });
  expect((await third.call('team.wait', { team: 'shop' })).status).toBe('finished');
  expect(world.repo.show(BRANCH, 'cart.txt')).toBe('cart');
  expect(reviews(world).filter(({ step }) => step === 0)).toHaveLength(2);
});

it('asks the user when it gives no verdict, and its approval is not theirs', async () => {
  const world = await makeWorld({
    'team-lead': lead(
      owned('cart', 'alice'),
      owned('tax', 'alice', { blockedBy: ['1'] }),
      spawn('alice'),
    ),
    alice: worker,
    'task-reviewer': story(on('Review task #2', submit()), on('Review task #1', 'Looks fine.')),
  });
  await world.start({ reviewer: true, review: true });
  const silent = await world.asked('review');
  expect(silent.payload.reasons).toEqual(['The reviewer could not review it. It gave no verdict.']);
  await world.answer('review', { approve: true });
  expect(await world.asked('review')).toMatchObject({ taskId: '2' });
  await world.answer('review', { approve: true });
  expect((await world.finish()).status).toBe('finished');
});

it('knows the team’s notes, and what the user has said of the task', async () => {
  const work = [write('cart.txt', 'cart\n'), complete()];
  const asks = [call('AddNote', { text: 'Use cents.' }), call('AskUser', { question: 'Tabs?' })];
  const world = await makeWorld({
    'team-lead': planner,
    alice: story(on('took it back', ...work), on('task_assignment', asks, ...work)),
    'task-reviewer': story(on('Review task', submit())),
  });
  await world.start({ reviewer: true });
  await world.answer('question', { approve: false, feedback: 'Spaces.' });
  await world.finish();
  await world.call('task.revert', { id: '1', reason: 'In dollars.' });
  await world.resume();
  expect(reviews(world).at(-1).letters).toMatchObject([
    { text: expect.stringContaining('took back the earlier work of #1\nIn dollars.') },
    { text: 'Asked: "Tabs?"\nThe user said no: Spaces.' },
    { text: expect.stringContaining('Use cents.') },
  ]);
});
