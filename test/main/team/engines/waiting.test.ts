import { expect, it, onTestFinished, vi } from 'vitest';
import { Outages } from '../../../../src/main/team/budget/outages';
import { Changes } from '../../../../src/main/team/changes';
import { makeWorld } from '../../../support/team';
import { worker } from '../../../support/team-scripts';
import { assignedIn, draw, playOutside } from './support';

vi.mock('../../../../src/main/engines/claude-code/claude-code-engine');

it('waits until the reset, or ever longer without one, and tells the user once', () => {
  vi.useFakeTimers({ now: new Date(2030, 0, 5, 12) });
  onTestFinished(() => void vi.useRealTimers());
  const notices = [];
  const activity = { notice: ({ text }) => notices.push(text) };
  const outages = new Outages(activity, new Changes(), new AbortController().signal);
  const secondsWaited = (event) => {
    outages.begin('alice', 'claude-code', event);
    const start = Date.now();
    while (outages.waitOf('alice')) vi.advanceTimersToNextTimer();
    return (Date.now() - start) / 1000;
  };

  const resetsAt = Date.now() + 3 * 3600_000;
  expect(secondsWaited({ why: 'plan-limit', resetsAt })).toBe(3 * 3600);
  // A reset that has passed is no reason to try without a pause.
  expect(secondsWaited({ why: 'plan-limit', resetsAt })).toBe(120);
  outages.end('alice');
  const signedOut = Array.from({ length: 6 }, () => secondsWaited({ why: 'signed-out' }));
  expect(signedOut).toEqual([5, 10, 20, 40, 60, 60]);
  expect(notices).toEqual([
    expect.stringMatching(/^Claude Code is at its plan’s limit until Jan 5, 3:00\sPM/),
    'Claude Code is at its plan’s limit. alice waits, and goes on by itself.',
    expect.stringContaining('Claude Code is signed out: sign in with `claude'),
  ]);
});

it('holds only the member that is at its limit, which then goes on by itself', async () => {
  const world = await makeWorld({ bob: worker });
  const resetsAt = Date.now() + 3600_000;
  playOutside(world, async ({ letters, call, seat, signal }) => {
    seat.report({ type: 'unavailable', why: 'plan-limit', resetsAt });
    await seat.maySpend(signal);
    seat.report({ type: 'unavailable', why: 'plan-limit', resetsAt: Date.now() + 100 });
    await seat.maySpend(signal);
    await call('TaskUpdate', { taskId: assignedIn(letters), status: 'completed' });
  });
  await draw(world, { alice: 'claude-code', bob: 'builtin' });
  await world.call('team.resume');

  await expect.poll(() => world.store.tasks.get('2')).toMatchObject({ status: 'completed' });
  await expect
    .poll(() => world.state('alice'))
    .toMatchObject({ state: 'waiting', retryAt: resetsAt, detail: expect.stringMatching('until') });
  await world.call('member.retry', { member: 'alice' });
  expect((await world.finish()).status).toBe('finished');
});
