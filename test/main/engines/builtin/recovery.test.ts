import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { QUIT } from '../../../../src/main/engines/engine';
import { agentOn, begin, tool, untilAborted } from '../../../support/agent';
import { call, hold, steps, think } from '../../../support/model';

const outcomes = ({ results }) =>
  results.map(({ text, isError }) => (isError ? `! ${text}` : text));

/** A tool that waits to be aborted the first time, and succeeds after that. */
function slowOnce(more = {}) {
  const started = hold();
  const keys = [];
  const slow = tool(
    'slow',
    (_input, { key, signal }) => {
      void started.before()();
      return keys.push(key) === 1 ? untilAborted(signal) : 'finished';
    },
    more,
  );
  return { tools: [slow, tool('next', () => 'ran')], keys, started: started.reached };
}

const SCRIPT = steps([call('next'), call('slow'), call('next')], 'Over.');
const CUT_SHORT = [
  'ran',
  expect.stringMatching(/^! This call was interrupted/),
  expect.stringMatching(/^! This call was not run/),
];

test('an interrupt closes the open calls, also resumable ones, and ends the turn', async () => {
  const { tools, started, keys } = slowOnce({ resumable: true });
  const { agent, run, open, server } = await agentOn(SCRIPT, { tools });
  const turn = begin(agent);
  await started;
  expect(await turn.abort()).toEqual({ kind: 'interrupted' });
  expect([agent.wasInterrupted, (await open()).wasInterrupted]).toEqual([true, true]);

  expect(await run()).toEqual({ kind: 'done', text: 'Over.' });
  expect(outcomes(server.requests[1])).toEqual(CUT_SHORT);
  expect(keys).toHaveLength(1);
});

test('an interrupt does not wait for the reply', async () => {
  const held = hold();
  const { agent, run, log } = await agentOn(held.before('Late.'));
  const turn = begin(agent);
  await held.reached;
  expect(await turn.abort()).toEqual({ kind: 'interrupted' });
  expect((await log()).at(-1)).toMatchObject({ kind: 'note', text: 'Interrupted.' });
  held.release();
  expect(await run()).toEqual({ kind: 'done', text: 'Late.' });
});

test('what was said before an interrupt stays in the log, and the model knows it', async () => {
  const reply = [think('Which first?'), 'I will drop the table. '.repeat(2000), call('drop')];
  const { agent, run, open, log, tell, deltas, server } = await agentOn(steps(reply, 'Kept.'), {
    server: { pace: 20 },
  });
  const shown = () => deltas.flatMap(({ kind, text }) => (kind === 'text' ? text : [])).join('');
  const turn = begin(agent);
  await expect.poll(shown).toContain('drop the table');
  await turn.abort();
  const said = shown();
  expect((await log()).slice(1)).toMatchObject([
    { kind: 'thinking', text: 'Which first?' },
    { kind: 'text', text: said },
    { kind: 'note', text: 'Interrupted.' },
  ]);

  const reopened = await open();
  expect(reopened).toMatchObject({ wasInterrupted: true, owesReply: true });
  tell('No, keep it.');
  expect(await run(reopened)).toEqual({ kind: 'done', text: 'Kept.' });
  expect(server.requests[1].body.messages[1].content).toEqual([{ type: 'text', text: said }]);
});

test('after a quit, a started call is reported as interrupted and later ones do not run', async () => {
  const { tools, started, keys } = slowOnce();
  const { agent, run, open, server } = await agentOn(SCRIPT, { tools });
  const turn = begin(agent);
  await started;
  await turn.abort(QUIT);

  const next = await open();
  expect(next).toMatchObject({ owesReply: true, wasInterrupted: false });
  await run(next);
  expect(outcomes(server.requests[1])).toEqual(CUT_SHORT);
  expect([keys.length, next.owesReply]).toEqual([1, false]);
});

test('after a quit, a resumable call runs again with its key, without asking again', async () => {
  const { tools, started, keys } = slowOnce({ resumable: true });
  const asked = [];
  const gate = async ({ name }) => ({ allowed: asked.push(name) > 0 });
  const { agent, run, open, server } = await agentOn(SCRIPT, { tools, gate });
  const turn = begin(agent);
  await started;
  await turn.abort(QUIT);

  await run(await open());
  expect(outcomes(server.requests[1])).toEqual(['ran', 'finished', 'ran']);
  expect(keys).toEqual([keys[0], keys[0]]);
  expect(asked).toEqual(['next', 'slow', 'next']);
});

test('after a quit, a call that waited at the gate asks again with its key', async () => {
  const keys = [];
  const gate = ({ key }, signal) =>
    keys.push(key) === 1 ? untilAborted(signal) : Promise.resolve({ allowed: true });
  const { agent, run, open, server } = await agentOn(steps(call('next')), {
    tools: [tool('next', () => 'ran')],
    gate,
  });
  const turn = begin(agent);
  await expect.poll(() => keys.length).toBe(1);
  await turn.abort(QUIT);

  await run(await open());
  expect(outcomes(server.requests[1])).toEqual(['ran']);
  expect(keys).toEqual([keys[0], keys[0]]);
});

test('a failed turn says why in the log, and the next one tries again', async () => {
  const { run, server, log, open } = await agentOn('Ready.');
  server.failNext('invalid');
  expect(await run()).toMatchObject({ kind: 'failed', error: { kind: 'rejected' } });
  expect((await log()).at(-1)).toMatchObject({ kind: 'note', isError: true });
  expect(await open()).toMatchObject({ owesReply: true, wasInterrupted: false });
  expect(await run()).toEqual({ kind: 'done', text: 'Ready.' });
});

async function recordedTurn() {
  const ran = [];
  const change = tool('change', (_input, { key }) => String(ran.push(key)));
  const reply = [think('Twice.'), call('change'), call('change')];
  const setup = await agentOn(steps(reply, reply, 'Over.'), { tools: [change] });
  await setup.run();
  return { ...setup, ran, lines: readFileSync(setup.path, 'utf8').split(/(?<=\n)/) };
}

test('a crash in the middle of any line ends in a finished turn, and no call runs twice', async () => {
  const { run, open, path, ran, lines } = await recordedTurn();
  for (let kept = 1; kept < lines.length; kept++) {
    const stored = lines.slice(0, kept);
    writeFileSync(path, stored.join('') + lines[kept].slice(0, 30));
    const started = stored.map((line) => JSON.parse(line)).filter(({ type }) => type === 'start');
    ran.length = 0;

    const agent = await open();
    expect(agent).toMatchObject({ owesReply: true, wasInterrupted: false });
    expect(await run(agent)).toEqual({ kind: 'done', text: 'Over.' });
    expect(started.filter(({ key }) => ran.includes(key))).toEqual([]);
    expect((await open()).turnId).toBe(agent.turnId);
  }
});

test('the conversation goes on whichever line of the transcript is damaged', async () => {
  const { run, open, tell, path, lines, server } = await recordedTurn();
  for (const index of lines.keys()) {
    writeFileSync(path, lines.with(index, '{"damaged\n').join(''));
    tell('More');
    expect((await run(await open())).kind).toBe('done');
  }
  // Thinking that followed the lost line is refused once, and then left out.
  expect(server.problems.splice(0).filter((problem) => !problem.includes('signature'))).toEqual([]);
});
