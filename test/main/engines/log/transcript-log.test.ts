import { expect, onTestFinished, test } from 'vitest';
import { readLog, watchLog } from '../../../../src/main/engines/log/transcript-log';
import { agentOn, tool } from '../../../support/agent';
import { call, steps } from '../../../support/model';

test('pages backwards from the end, with every entry once', async () => {
  const { run, path, log } = await agentOn(steps(...Array(5).fill(['日本語', call('work')])), {
    tools: [tool('work', () => 'worked')],
  });
  await run();
  const pages = [await readLog(path, { limit: 4 })];
  while (pages[0].before !== null) {
    pages.unshift(await readLog(path, { before: pages[0].before, limit: 4 }));
  }
  const entries = pages.flatMap((page) => page.entries);
  expect(pages.length).toBeGreaterThan(3);
  expect(entries).toEqual(await log());
  expect(new Set(entries.map(({ id }) => id)).size).toBe(17);
});

test('follows a log from before it exists, and from its middle', async () => {
  const { run, agent, path, log } = await agentOn('Ready.');
  const follow = async () => {
    const heard = [];
    const { page, stop } = await watchLog(path, (entries) => heard.push(...entries));
    onTestFinished(stop);
    return () => [...page.entries, ...heard];
  };
  const early = await follow();
  await run();
  const late = await follow();
  await agent.record([{ type: 'halt', text: 'The check failed.', isError: true }]);

  const all = await log();
  expect(all.map(({ kind }) => kind)).toEqual(['message', 'text', 'note']);
  await expect.poll(early).toEqual(all);
  await expect.poll(late).toEqual(all);
});

test('refuses a place that no page gave', async () => {
  await expect(readLog('none.jsonl', { before: '-1' })).rejects.toMatchObject({ code: 'invalid' });
});
