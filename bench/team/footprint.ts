import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { call, write } from '../../test/support/model';
import { median, timed } from '../support/measure';
import { layered } from './graphs';
import { names, report, withTeam } from './rig';

export async function idle() {
  await withTeam('Ready.', {}, async ({ hire, probe, requests }) => {
    await hire(['first']);
    const before = await probe('memory');
    await hire(names(19));
    await setTimeout(2000);
    const after = await probe('memory');
    const each = (kind) => ((after[kind] - before[kind]) / 19).toFixed(2);
    report(
      'Memory a teammate',
      `${each('rss')} MB resident, ${each('heap')} MB of heap`,
      '≤ 10 MB',
      `a team of one, ${before.rss.toFixed(0)} MB resident`,
    );

    const [cpu, asked] = [await probe('cpu'), requests()];
    const time = await timed(() => setTimeout(20_000));
    const share = (((await probe('cpu')) - cpu) / time) * 100;
    report(
      'An idle team of 20',
      `${requests() - asked} model requests, ${share.toFixed(2)}% of a core`,
      'none, under 1%',
    );
  });
}

/** Finds its task in an assignment or, after a compaction, in the briefing. */
function forgetfulBuilder({ text, result }) {
  const id = /(?:Task|in progress, is) #(\d+)(?: is yours)?:/.exec(text)?.[1];
  if (id) return write(`task-${id}`, id);
  if (result?.name !== 'write') return 'Over.';
  return call('TaskUpdate', { taskId: result.input.content, status: 'completed' });
}

/** The context window is small, so that conversations are compacted as in any long run. */
export async function longRun() {
  await withTeam(
    forgetfulBuilder,
    { contextWindow: 20_000 },
    async ({ ask, hire, probe, store }) => {
      await hire(names(5));
      await ask('task.edit', { edits: layered(1000, 10) });
      const stop = await store.tasks.watch(() => {});
      const heaps = [];
      for (const id of ['200', '400', '600', '800', '1000']) {
        while (store.tasks.current.get(id).status !== 'completed') await setTimeout(100);
        heaps.push((await probe('memory')).heap.toFixed(1));
      }
      await stop();
      report('Heap after each 200 tasks, 5 teammates', `${heaps.join(', ')} MB`, 'flat');
    },
  );
}

export async function start() {
  const files = Object.fromEntries(
    Array.from({ length: 50_000 }, (_, index) => [`d${index % 500}/f${index}.txt`, `${index}\n`]),
  );
  let ready = () => {};
  const teammate = ({ result }) =>
    result ? (ready(), 'Ready.') : call('read', { file_path: 'README.md' });
  await withTeam(
    teammate,
    { prepare: (repo) => repo.commit(files) },
    async ({ root, repo, ask }) => {
      const [ours, bare] = [[], []];
      for (const name of names(5)) {
        bare.push(
          await timed(() => repo.git('worktree', 'add', '-q', '--detach', join(root, name))),
        );
        const read = new Promise((resolve) => (ready = resolve));
        ours.push(
          await timed(() =>
            Promise.all([read, ask('member.add', { name, role: '', prompt: 'Read.' })]),
          ),
        );
      }
      const [time, baseline] = [median(ours), median(bare)];
      report(
        'A new teammate, to its first file read, among 50,000 files',
        `${time.toFixed(0)} ms, ${(time / baseline).toFixed(2)} ×`,
        '≤ 1.2 ×',
        `git worktree add, ${baseline.toFixed(0)} ms`,
      );
    },
  );
}
