import { expect, test } from 'vitest';
import { isAtWork } from '../../../../src/main/team/run/keep-awake';
import { call, hold, steps } from '../../../support/model';
import { makeWorld } from '../../../support/team';

const forUser = [{ target: 'user' }];

test.each([
  [[{ state: 'working' }, { state: 'waiting' }], forUser, false, true],
  [[{ state: 'retrying' }], [], false, true],
  [[{ state: 'waiting' }], [], false, true],
  [[{ state: 'waiting' }, { state: 'idle' }], forUser, false, false],
  [[{ state: 'waiting', interrupted: true }], [], false, false],
  [[{ state: 'waiting' }], [], true, false],
])(
  'members %j with requests %j, paused %s: at work is %s',
  (members, pending, paused, expected) => {
    expect(isAtWork({ members, pending, paused })).toBe(expected);
  },
);

test('the machine is held awake while a team works, and not while it waits for the user', async () => {
  let holds = 0;
  const keepAwake = () => (holds++, () => void holds--);
  const [first, second] = [hold(), hold()];
  const world = await makeWorld(
    { 'team-lead': steps(first.before(call('TeamList')), second.before('Over.')) },
    { keepAwake },
  );
  await world.start({ mode: 'acceptEdits', budget: 0.000001 });
  await expect.poll(() => holds).toBe(1);
  first.release();
  await world.asked('budget');
  await expect.poll(() => holds).toBe(0);
  await world.answer('budget', { approve: true, budget: 'none' });
  await expect.poll(() => holds).toBe(1);
  second.release();
  await world.finish();
  expect(holds).toBe(0);
});
