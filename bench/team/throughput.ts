import { setTimeout } from 'node:timers/promises';
import { call, meeting, write } from '../../test/support/model';
import { timed } from '../support/measure';
import { layered } from './graphs';
import { names, report, withTeam } from './rig';

/** How many task lengths the scheduler's own order takes with no overhead. */
function idealRounds(graph, teammates) {
  const done = new Set();
  let rounds = 0;
  for (; done.size < graph.length; rounds++) {
    const ready = graph.filter(
      ({ ref, blockedBy }) => !done.has(ref) && blockedBy.every((one) => done.has(one)),
    );
    for (const { ref } of ready.slice(0, teammates)) done.add(ref);
  }
  return rounds;
}

/** Writes a file and completes. */
function builder({ think = 0, beforeCompleting = (reply) => reply } = {}) {
  return async ({ letters, task, result }) => {
    if (letters.some((letter) => letter.task)) {
      return setTimeout(think, write(`task-${task.id}`, task.id));
    }
    if (result?.name === 'write') {
      return beforeCompleting(call('TaskUpdate', { taskId: task.id, status: 'completed' }));
    }
    if (result?.isError) throw new Error(result.text);
    return 'Over.';
  };
}

/** Settles once that many tasks are completed. */
async function landed({ tasks }, total) {
  let stop;
  await new Promise((resolve) => {
    stop = tasks.watch(() => {
      const done = [...tasks.current.values()].filter(({ status }) => status === 'completed');
      if (done.length >= total) resolve();
    });
  });
  await (
    await stop
  )();
}

const reportLoop = async (load, probe) =>
  report(`Event loop, ${load}`, `p99 delay ${(await probe('loop')).toFixed(0)} ms`, '≤ 50 ms');

export async function schedule() {
  const script = builder({ think: 5000 });
  const graph = layered(100, 10);
  await withTeam(script, {}, async ({ store, ask, hire, probe }) => {
    await hire(names(8));
    await probe('watchLoop');
    const time = await timed(() =>
      Promise.all([landed(store, 100), ask('task.edit', { edits: graph })]),
    );
    const ideal = idealRounds(graph, 8) * 5000;
    report(
      '8 teammates, 100 tasks of 5 s',
      `${(time / 1000).toFixed(1)} s, ${(time / ideal).toFixed(2)} ×`,
      '≤ 1.15 ×',
      `the ideal schedule, ${ideal / 1000} s`,
    );
    await reportLoop('8 teammates', probe);
  });
}

export async function checks() {
  const measure = (flags) => {
    const together = meeting(8);
    let start;
    const script = builder({
      beforeCompleting: (reply) => together(() => ((start ??= performance.now()), reply)),
    });
    return withTeam(script, { flags: ['--check', 'sleep 10'] }, async ({ store, ask, hire }) => {
      await ask('team.configure', { options: flags });
      await hire(names(8));
      await Promise.all([landed(store, 8), ask('task.edit', { edits: layered(8, 8) })]);
      return (performance.now() - start) / 1000;
    });
  };
  const [sideBySide, inTurn] = [await measure({}), await measure({ parallelChecks: 1 })];
  report(
    '8 tasks at once, with a check of 10 s',
    `${sideBySide.toFixed(1)} s`,
    '≤ 20 s',
    `one at a time, ${inTurn.toFixed(1)} s`,
  );
}

export async function scale() {
  const measure = (teammates, tasks) => {
    const script = builder();
    return withTeam(script, {}, async ({ store, ask, hire, probe }) => {
      await hire(names(teammates));
      await ask('team.pause', { paused: true });
      await ask('task.edit', { edits: layered(tasks, teammates * 2) });
      await setTimeout(1000);
      await probe('watchLoop');
      const time = await timed(() =>
        Promise.all([landed(store, tasks), ask('team.pause', { paused: false })]),
      );
      await reportLoop(`${teammates} teammates with an instant model`, probe);
      return time / tasks;
    });
  };
  const [small, large] = [await measure(5, 100), await measure(50, 1000)];
  report(
    '50 teammates, 1,000 tasks',
    `${large.toFixed(0)} ms a task, ${(large / small).toFixed(2)} ×`,
    '≤ 1.5 ×',
    `5 teammates and 100 tasks, ${small.toFixed(0)} ms a task`,
  );
}
