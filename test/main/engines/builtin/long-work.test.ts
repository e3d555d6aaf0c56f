import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { agentOn, tool } from '../../../support/agent';
import { call, steps, think } from '../../../support/model';

const inputOf = ({ usage }) =>
  usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
const cachedShare = (requests) =>
  requests.reduce((sum, { usage }) => sum + usage.cache_read_input_tokens, 0) /
  requests.reduce((sum, request) => sum + inputOf(request), 0);

/** Reads `pages` pages of 1,500 tokens. It knows how far it is only from its history or its notes. */
async function reader(pages, server) {
  const reached = ({ body }) =>
    Math.max(0, ...[...JSON.stringify(body.messages).matchAll(/page (\d+)\./g)].map((m) => +m[1]));
  const read = tool('read', ({ page }) => `page ${page}. ${'word '.repeat(1200)}`);
  return agentOn(
    (turn) =>
      reached(turn) < pages ? [think('Next.'), call('read', { page: reached(turn) + 1 })] : 'Read.',
    { tools: [read], server: { summary: (turn) => `I am at page ${reached(turn)}.`, ...server } },
  );
}

describe('compaction', () => {
  test('comes before the context fills, keeps the prompt, and adds the briefing', async () => {
    const { run, server, log, open, agent } = await reader(35, { contextWindow: 20_000 });
    expect(await run()).toEqual({ kind: 'done', text: 'Read.' });

    const summaries = server.requests.filter(({ compaction }) => compaction);
    expect(summaries.length).toBeGreaterThanOrEqual(3);
    expect(server.requests.filter(({ usage }) => !usage)).toEqual([]);
    expect(cachedShare(summaries)).toBeGreaterThan(0.8);
    expect(server.requests.at(-1).history[0].letters).toMatchObject([
      { type: 'prompt', text: 'Build the cart.' },
      { type: 'summary', text: expect.stringContaining('I am at page') },
      { type: 'briefing', from: 'system', text: 'Your task is #1.' },
    ]);
    expect((await log()).filter(({ kind }) => kind === 'call')).toHaveLength(35);

    const reopened = await open();
    expect(reopened.hasSeen('letter-1')).toBe(true);
    expect(reopened).toMatchObject({ lastText: 'Read.', turnId: agent.turnId, owesReply: false });
  });

  test('follows when the API says it is full, and then comes in time', async () => {
    const { run, server } = await reader(40, { contextWindow: 20_000, modelsRoute: false });
    expect(await run()).toEqual({ kind: 'done', text: 'Read.' });
    expect(server.requests.filter(({ usage }) => !usage)).toHaveLength(1);
  });

  test('reads a history that is far too big in parts, and misses none of it', async () => {
    const { run, tell, server } = await agentOn('Read.', {
      server: {
        contextWindow: 20_000,
        modelsRoute: false,
        summary: ({ text }) => `Facts: ${[...new Set(text.match(/fact-\d+;/g))].join(' ')}`,
      },
    });
    const facts = Array.from({ length: 20 }, (_, n) => `fact-${n};`);
    for (const fact of facts) tell(`${'word '.repeat(1500)}${fact}${'word '.repeat(1500)}`);
    expect(await run()).toEqual({ kind: 'done', text: 'Read.' });
    const summary = server.requests.at(-1).letters.find(({ type }) => type === 'summary');
    expect(summary.text).toBe(`Facts: ${facts.join(' ')}`);
  });

  test.each(['too_long', 'too_large'])(
    'after %s keeps an unanswered letter as it is',
    async (fault) => {
      const { run, tell, server } = await agentOn('Ready.');
      await run();
      tell('Answer req_0123456789ab', { from: 'bob' });
      server.failNext(fault);
      expect((await run()).kind).toBe('done');
      expect(server.requests.at(-1).letters.slice(1)).toMatchObject([
        { type: 'summary' },
        { type: 'briefing' },
        { from: 'bob', text: 'Answer req_0123456789ab' },
      ]);
    },
  );

  test('forgets the ids of old letters, but never the prompt’s', async () => {
    const { run, tell, server, open, agent } = await agentOn('Ready.');
    for (const count of [2100, 1]) {
      for (let sent = 0; sent < count; sent++) tell('Hi');
      await run();
      tell('Go on.');
      server.failNext('too_long');
      await run();
    }
    for (const one of [agent, await open()]) {
      const known = [1, 2, 2000].map((number) => one.hasSeen(`letter-${number}`));
      expect(known).toEqual([true, false, true]);
    }
  });

  test('asks again without tools if the model answers with a call', async () => {
    const summary = ({ body }) => (body.tools.length > 0 ? call('read') : 'I am at page 99.');
    const { run } = await reader(30, { contextWindow: 20_000, summary });
    expect(await run()).toEqual({ kind: 'done', text: 'Read.' });
  });

  test('fails rather than forget, when the model writes no summary', async () => {
    const { run, log } = await reader(30, { contextWindow: 20_000, summary: [] });
    expect((await run()).reason).toContain('no summary');
    expect((await log()).map(({ text }) => text).join()).not.toContain('Compacted');
  });

  test('does not loop when nothing can be made to fit', async () => {
    const { run, server } = await agentOn('Ready.', { server: { fault: () => 'too_long' } });
    expect(await run()).toMatchObject({ kind: 'failed', error: { kind: 'context' } });
    expect(server.requests).toHaveLength(1);
  });
});

test('long output keeps its start and end, and points to a file with all of it', async () => {
  const output = Array.from({ length: 50_000 }, (_, n) => `行 ${n} 😀`).join('\n');
  const { run, server } = await agentOn(steps(call('dump')), {
    tools: [tool('dump', () => [{ type: 'text', text: output }])],
  });
  await run();
  const { text } = server.requests[1].result;
  expect(Buffer.byteLength(text)).toBeLessThan(65_000);
  expect(text).toMatch(/^行 0 .*行 49999 😀$/s);
  expect(readFileSync(/All 50000 lines are in (.*\.txt)/.exec(text)[1], 'utf8')).toBe(output);
});

describe('the cache', () => {
  test('serves at least 85% of the input of a 30-turn task', async () => {
    const { run, server } = await reader(29);
    await run();
    expect(server.requests).toHaveLength(30);
    expect(cachedShare(server.requests)).toBeGreaterThan(0.85);
  });

  test('is found again after a reply with more calls than a breakpoint looks back', async () => {
    const many = Array(30).fill(call('look'));
    const { run, server } = await agentOn(steps(many, many), {
      tools: [tool('look', () => 'word '.repeat(100), { readOnly: true })],
    });
    await run();
    expect(server.requests[2].usage.cache_read_input_tokens).toBe(inputOf(server.requests[1]));
  });

  test('shares tools and instructions between teammates', async () => {
    const shared = 'Work well. '.repeat(1000);
    const tools = [tool('a', () => ''), tool('b', () => '')];
    const { run, open, tell, server, path } = await agentOn('Ready.', {
      system: [shared, 'You are alice, a developer.'],
      tools,
    });
    await run();
    tell('Test the cart.');
    const system = [shared, 'You are bob, a tester.'];
    await run(await open({ path: `${path}.bob`, system, tools: tools.toReversed() }));
    expect(cachedShare(server.requestsOf('bob'))).toBeGreaterThan(0.95);
  });
});
