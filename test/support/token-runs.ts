// Runs whose tokens a test asserts and a benchmark prints. Tokens do not depend on the machine.
import { call, complete, on, steps, story, write } from './model';

const SOURCE = 'export const price = (net, rate) => Math.round(net * (1 + rate));\n';
export const PROJECT = { 'price.js': SOURCE.repeat(100) };

const workOn = (id) => [
  call('read', { file_path: 'price.js' }),
  write(`${id}.js`, SOURCE.repeat(20)),
];

/** Each task reads 100 lines, writes 20, and is completed. */
export const taskByTask = story(
  on('task_assignment', workOn()[0], ({ task }) => workOn(task.id)[1], complete('Written.')),
);

/** The same calls for `count` tasks, in one conversation and so in one task. */
export const allInOne = (count) =>
  steps(
    ...Array.from({ length: count }, (_, at) => [
      ...workOn(at + 1),
      at + 1 < count ? call('TaskGet', { taskId: '1' }) : complete('Written.'),
    ]).flat(),
  );

/** Runs independent tasks in a team with no lead, and gives the team's usage. */
export async function usageOf(api, repo, { team, teammates, tasks }) {
  await api.call('team.create', { name: team, repo, lead: false });
  const edits = Array.from({ length: tasks }, (_, at) => ({ op: 'create', subject: `Part ${at}` }));
  await api.call('task.edit', { team, edits });
  for (let at = 1; at <= teammates; at++) {
    await api.call('member.add', { team, name: `m${at}`, role: '', prompt: 'Build the parts.' });
  }
  await api.call('team.resume', { team });
  const { status, reason } = await api.call('team.wait', { team });
  if (status !== 'finished') throw new Error(reason);
  const { usage } = await api.call('team.show', { team });
  return { ...usage, sent: usage.input + usage.cacheRead + usage.cacheWrite };
}
