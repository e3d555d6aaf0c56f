import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { agentOn, KEY, tool } from '../../../support/agent';
import { call, hold, say, steps, stop, think } from '../../../support/model';

const fail = (message) => () => {
  throw new Error(message);
};

test('streams a reply, runs its calls and ends with the last word', async () => {
  const echo = tool('echo', ({ word }, { onOutput }) => (onOutput('working'), `said ${word}`));
  const { run, server, deltas, log } = await agentOn(
    steps(
      [think('Echo first.'), say('One moment, please.'), call('echo', { word: 'hi' })],
      'Built.',
    ),
    { tools: [echo] },
  );
  expect(await run()).toEqual({ kind: 'done', text: 'Built.' });

  expect(server.requests[1].results).toMatchObject([{ text: 'said hi', isError: false }]);
  const entries = await log();
  expect(entries).toMatchObject([
    { kind: 'message', from: 'user', type: 'prompt', text: 'Build the cart.' },
    { kind: 'thinking', text: 'Echo first.' },
    { kind: 'text', text: 'One moment, please.' },
    { kind: 'call', tool: 'echo', input: { word: 'hi' } },
    { kind: 'result', callId: entries[3].callId, output: 'said hi' },
    { kind: 'text', text: 'Built.' },
  ]);
  expect(deltas.map((delta) => delta.text ?? '|').join('')).toBe(
    '|Echo first.One moment, please.working|Built.',
  );
  expect(deltas).toContainEqual({ kind: 'output', callId: entries[3].callId, text: 'working' });
});

test('makes no request until something wakes it', async () => {
  const { agent, run, server, tell } = await agentOn(steps('Ready.', 'Awake.'));
  await run();
  const { turnId } = agent;
  expect(await run()).toEqual({ kind: 'done', text: 'Ready.' });
  expect([server.requests.length, agent.turnId]).toEqual([1, turnId]);

  tell('Hello');
  expect(await run()).toEqual({ kind: 'done', text: 'Awake.' });
  expect(agent.turnId).not.toBe(turnId);
});

test('runs reads side by side, and changes one after another', async () => {
  const order = [];
  const both = hold();
  const look = tool(
    'look',
    async ({ n }) => {
      order.push(`look ${n}`);
      if (n === 2) both.release();
      return both.before(`saw ${n}`)();
    },
    { readOnly: true },
  );
  const change = tool('change', async ({ n }) => {
    order.push(`begin ${n}`);
    await new Promise(setImmediate);
    order.push(`end ${n}`);
    return `changed ${n}`;
  });
  const calls = ['look', 'look', 'change', 'change', 'look'].map((name, n) =>
    call(name, { n: n + 1 }),
  );
  const { run, server } = await agentOn(steps(calls), { tools: [look, change] });
  await run();
  expect(order.join()).toBe('look 1,look 2,begin 3,end 3,begin 4,end 4,look 5');
  expect(server.requests[1].results.map(({ text }) => text).join()).toBe(
    'saw 1,saw 2,changed 3,changed 4,saw 5',
  );
});

test('a call that fails, is denied, is unknown or has bad input is an error result', async () => {
  const { run, server } = await agentOn(
    steps(['broken', 'mute', 'secret', 'missing', 'strict'].map((name) => call(name))),
    {
      tools: [
        tool('broken', fail('Disk full')),
        tool('mute', fail('')),
        tool('secret', () => 'ran'),
        tool('strict', () => 'ran', { input: z.object({ path: z.string() }) }),
      ],
      gate: async ({ name }) => ({ allowed: name !== 'secret', reason: 'Not allowed' }),
    },
  );
  expect((await run()).kind).toBe('done');
  const { results } = server.requests[1];
  expect(results.every(({ isError }) => isError)).toBe(true);
  expect(results.map(({ text }) => text)).toEqual([
    'Disk full',
    '(no output)',
    'Not allowed',
    expect.stringContaining('Your tools are: broken, mute, secret, strict'),
    expect.stringContaining('path:'),
  ]);
});

test('the model is told of a field that its tool does not have', async () => {
  const update = tool('update', () => 'Updated.', { input: z.object({ taskId: z.string() }) });
  const { run, server } = await agentOn(
    steps([call('update', { taskId: '1' }), call('update', { taskId: '1', addBlocks: ['2'] })]),
    { tools: [update] },
  );
  await run();
  expect(server.requests[1].results).toMatchObject([
    { text: 'Updated.', isError: false },
    { text: expect.stringMatching(/^Updated\.\n.*ignored addBlocks.*taskId/), isError: false },
  ]);
});

test('output that the API would refuse is made acceptable', async () => {
  const outputs = ['', [], [{ type: 'text', text: ' ' }], 'half \ud83d'];
  const { run, server } = await agentOn(steps(outputs.map((_, n) => call('give', { n }))), {
    tools: [tool('give', ({ n }) => outputs[n])],
  });
  expect((await run()).kind).toBe('done');
  expect(server.requests[1].result.text).toBe('half \uFFFD');
});

test('the key reaches neither the model nor the transcript', async () => {
  const { run, server, tell, path, deltas } = await agentOn(steps(call('cat')), {
    tools: [tool('cat', (_input, { onOutput }) => (onOutput(KEY), `KEY=${KEY}`))],
  });
  tell(`Use ${KEY}`);
  await run();
  expect(server.requests[1].result.text).toBe('KEY=[API key]');
  expect(readFileSync(path, 'utf8') + JSON.stringify([server.requests, deltas])).not.toContain(KEY);
});

describe('stop reasons', () => {
  test.each([
    'max_tokens',
    'stop_sequence',
    'refusal',
    'model_context_window_exceeded',
    'schema_enforcement_failed',
    'a_reason_from_the_future',
  ])('a call in a reply that stopped for %s never runs', async (reason) => {
    let replies = 0;
    let ran = false;
    const { run, log } = await agentOn(
      () => (replies++ === 0 ? [call('write', { text: 'whole' }), stop(reason)] : 'Recovered.'),
      { tools: [tool('write', () => String((ran = true)))] },
    );
    if (reason === 'refusal') expect((await run()).reason).toContain('refused');
    expect(await run()).toEqual({ kind: 'done', text: 'Recovered.' });
    expect(ran).toBe(false);
    expect(await log()).toContainEqual(expect.objectContaining({ kind: 'result', isError: true }));
  });

  test.each(['max_tokens', 'pause_turn'])('goes on after %s', async (reason) => {
    const { run, server } = await agentOn(steps(['First half', stop(reason)], 'Second half'));
    expect(await run()).toEqual({ kind: 'done', text: 'Second half' });
    expect(server.requests[1].body.messages[1].content).toMatchObject([{ text: 'First half' }]);
  });

  test('gives up on a model that is cut off again and again', async () => {
    const { run, server } = await agentOn([think('On and on'), stop('max_tokens')]);
    expect(await run()).toMatchObject({
      kind: 'failed',
      reason: expect.stringMatching(/output limit 5 times/),
    });
    expect(server.requests).toHaveLength(5);
  });

  test.each([[[]], [' \n'], [think('Nothing to say.')], [stop('tool_use')]])(
    'an empty reply (%j) ends the turn and does not spoil the next',
    async (empty) => {
      const { run, tell } = await agentOn(({ text }) => (/Again/.test(text) ? 'Here.' : empty));
      expect(await run()).toEqual({ kind: 'done', text: '' });
      tell('Again');
      expect(await run()).toEqual({ kind: 'done', text: 'Here.' });
    },
  );
});

describe('an agent that repeats a failing call', () => {
  const tools = [
    tool('test', fail('1 failed')),
    tool('look', () => 'seen', { readOnly: true }),
    tool('edit', () => 'edited'),
  ];

  test('is warned, then stopped, even if it reads in between', async () => {
    const { run, server, log } = await agentOn([call('look'), call('test')], { tools });
    expect(await run()).toMatchObject({
      kind: 'failed',
      reason: expect.stringMatching(/same test call failed 6 times/),
    });
    expect(server.requests).toHaveLength(6);
    expect(server.requests[3].result.text).toContain('Try something else');
    expect((await log()).at(-1)).toMatchObject({ kind: 'note', isError: true });
  });

  test('may go on while it changes something in between', async () => {
    const { run } = await agentOn(steps(...Array(8).fill([call('edit'), call('test')])), { tools });
    expect((await run()).kind).toBe('done');
  });
});

describe('thinking', () => {
  const thinker = ({ step }) => [think(`Thought ${step}`), { type: 'redacted_thinking' }, 'Said.'];
  const thoughtsIn = ({ body }) =>
    body.messages.flatMap(({ content }) => content.flatMap((block) => block.thinking ?? []));

  test('goes back unchanged, also after a restart', async () => {
    const { run, open, tell, server } = await agentOn(thinker);
    await run();
    tell('More');
    await run(await open());
    expect(thoughtsIn(server.requests[1])).toEqual(['Thought 0']);
  });

  test('from under another system prompt is left out, and newer thinking is kept', async () => {
    const { run, open, tell, server } = await agentOn(thinker);
    await run();
    const changed = await open({ system: ['You are alice, now a tester.'] });
    for (const agent of [changed, changed, undefined]) {
      tell('More');
      await run(agent ?? (await open()));
    }
    expect(server.requests.map(thoughtsIn)).toEqual([[], [], ['Thought 1'], []]);
  });

  test('and images are left out for good once the API has refused them', async () => {
    const image = {
      type: 'image',
      source: { type: 'base64', media_type: 'image/png', data: 'AAAA' },
    };
    const hasImage = ({ body }) => JSON.stringify(body).includes('image/png');
    const { run, tell, server } = await agentOn(
      steps([think('Look.'), call('shot')], [think('No image.'), 'Sorry.']),
      {
        tools: [tool('shot', () => [image])],
        server: { fault: (turn) => (hasImage(turn) ? 'invalid' : undefined) },
      },
    );
    expect(await run()).toEqual({ kind: 'done', text: 'Sorry.' });
    tell('More');
    await run();
    expect(server.requests.map(hasImage)).toEqual([false, true, false, false]);
    expect(thoughtsIn(server.requests[3])).toEqual(['No image.']);
  });
});
