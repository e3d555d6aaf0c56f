import { expect, test } from 'vitest';
import { Repeats } from '../../../../src/main/engines/tools/repeats';
import { agentOn, tool } from '../../../support/agent';
import { call } from '../../../support/model';

const outcome = (name, content, more = {}) => ({
  call: { name, input: {} },
  content,
  isError: false,
  readOnly: false,
  ms: 1,
  ...more,
});

/** The replies at which it first warns, and stops, in 100. */
function play(replyAt) {
  const repeats = new Repeats();
  let warned;
  for (let step = 1; step <= 100; step++) {
    repeats.nextReply();
    for (const one of [replyAt(step)].flat()) if (repeats.add(one)) warned ??= step;
    if (repeats.verdict) return [warned, step];
  }
  return [warned];
}

const failing = { isError: true };

test.each([
  ['one call', () => outcome('read', 'same'), [5, 12]],
  ['twins in each reply', () => Array(20).fill(outcome('read', 'same')), [5, 12]],
  ['an edit and its undoing', (step) => outcome(`edit${step % 2}`, 'edited'), [10, 24]],
  ['a cycle of three', (step) => outcome(`look${step % 3}`, 'same'), [15, 36]],
  ['a long wait that never ends', () => outcome('sleep', '', { ms: 60_000 }), [17, 45]],
  ['a piped test run', (step) => outcome('test', `1 failed, duration_ms ${step}.5`), [5, 12]],
  ['a failure with a new time', (step) => outcome('test', `failed in ${step}ms`, failing), [3, 6]],
])('%s is warned of, then stopped', (_name, replyAt, expected) => {
  expect(play(replyAt)).toEqual(expected);
});

test.each([
  ['a job that progresses', (step) => outcome('job', `${step}%`)],
  ['a job that progresses slowly', (step) => outcome('job', `${Math.floor(step / 4)}%`)],
  ['a sleep and a look', (step) => (step % 2 ? outcome('sleep', '') : outcome('job', `${step}%`))],
  ['a probe that fails until the end', (step) => outcome('probe', `${step} of 200`, failing)],
  ['one test after each new edit', (step) => [outcome(`edit${step}`, 'ok'), outcome('test', 'ok')]],
])('%s goes on with no warning', (_name, replyAt) => {
  expect(play(replyAt)).toEqual([undefined]);
});

test('the model reads the warning beside its result, and the turn then fails', async () => {
  const tools = [tool('look', () => [{ type: 'text', text: 'seen' }], { readOnly: true })];
  const { run, server } = await agentOn(call('look'), { tools });
  expect((await run()).reason).toMatch(/same look call gave the same result 12 times/);
  expect(server.requests).toHaveLength(12);
  expect(server.requests[4].result.text).toBe('seen');
  expect(server.requests[5].result.text).toMatch(/^seen.*you will be stopped/s);
});
