import { describe, expect, it } from 'vitest';
import { buildFeed, filterFeed } from '../../src/renderer/activity/feed';
import { mailWords } from '../../src/shared/messages/mail-words';
import { buildTimeline, placeOf, ticksOf } from '../../src/renderer/activity/timeline';

const run = (at, phase) => ({ type: 'run', at, phase });
const state = (at, name, more = {}) => ({ type: 'state', at, member: 'bob', state: name, ...more });
const laneOf = (timeline) => timeline.lanes.get('bob').map((it) => [it.doing, it.from, it.to]);

describe('the timeline', () => {
  it('shows work, waiting and landing, up to now', () => {
    const events = [
      run(0, 'started'),
      state(1, 'working'),
      state(2, 'working', { detail: 'Reading' }),
      state(3, 'waiting', { requestId: 'req_1' }),
      state(5, 'waiting', { landing: true }),
    ];
    expect(laneOf(buildTimeline(events, 9))).toEqual([
      ['working', 1, 3],
      ['waiting', 3, 5],
      ['landing', 5, 9],
    ]);
  });

  it('ends a run that was cut off at its last sign of life, and skips the time after it', () => {
    const first = [run(0, 'started'), state(1, 'working'), state(10, 'working')];
    const timeline = buildTimeline([...first, run(500, 'started'), run(510, 'ended')]);
    expect(laneOf(timeline)).toEqual([['working', 1, 10]]);
    expect([5, 200, 505].map((at) => placeOf(timeline, at))).toEqual([0.25, 0.5, 0.75]);
  });

  it('has round ticks', () => {
    expect(ticksOf(50_000, 6)).toEqual([0, 10_000, 20_000, 30_000, 40_000]);
    expect(ticksOf(0, 6)).toEqual([]);
  });
});

describe('mail in words', () => {
  it.each([
    [{ type: 'task_assignment', taskId: '3', subject: '税' }, 'Assigned task #3: 税'],
    [{ type: 'idle_notification', idleReason: 'failed', failureReason: '529' }, 'Failed: 529'],
    [{ type: 'plan_approval_response', approved: false, feedback: 'No' }, 'Sent the plan back: No'],
    [{ type: 'mode_set_request', message: 7 }, 'Mode set request.'],
  ])('reads %j', (message, words) => {
    expect(mailWords({ text: JSON.stringify(message) }).text).toBe(words);
  });

  it('leaves JSON that someone typed as it is', () => {
    const text = '{"type":"shutdown_approved","requestId":"req_1"}';
    expect(mailWords({ text, plain: true })).toEqual({ text });
  });
});

describe('the feed', () => {
  const mail = (id, at, text) => ({
    id,
    from: 'bob',
    to: 'al',
    text,
    timestamp: new Date(at).toISOString(),
  });
  const request = {
    id: 'req_1',
    type: 'shutdown',
    sender: 'team-lead',
    target: 'user',
    createdAt: 1,
    status: 'approved',
    payload: { name: 'alice' },
    escalation: { from: 'alice', reason: 'No answer', at: 3 },
    answer: { approve: true, by: 'user', at: 4 },
  };
  const carrier = mail('a', 1, '{"type":"shutdown_request","request_id":"req_1"}');
  const feed = buildFeed([], [carrier, mail('b', 2, 'Hi'), mail('b', 2, 'Hi')], [request]);

  it('tells each thing once, newest first', () => {
    expect(feed.map((it) => it.step ?? it.text)).toEqual(['answered', 'escalated', 'Hi', 'asked']);
  });

  it('follows a request by its id', () => {
    expect(filterFeed(feed, { query: 'req_1' })).toHaveLength(3);
    expect(filterFeed(feed, { query: '', member: 'al' })).toMatchObject([{ text: 'Hi' }]);
  });
});
