import { type Move, nextMove, read, resultsOf, runTests, write } from './moves';
import { CHECKOUT, type DemoJob, JOBS } from './plan';
import { CHECKOUT_WITH_BOTH, TOTAL_TEST } from './project/work';
import type { DemoReply } from './server';
import type { SeenResult, DemoTurn } from './turn';

export interface Stage {
  /** There is a Node.js to run the project's tests with. */
  canTest: boolean;
  /** Resolves once both jobs that change the checkout have begun, or it is no use to wait. */
  meet: (job: DemoJob) => Promise<void>;
}

const completion = (taskId: string, note: string): Move => ({
  tool: 'TaskUpdate',
  input: { taskId, status: 'completed', note },
});

const COMBINE = [
  write(
    CHECKOUT,
    CHECKOUT_WITH_BOTH,
    'Keeping both sides as they are would tax the full price. The discount has to come first.',
  ),
  write('test/total.test.js', TOTAL_TEST, 'Neither of us tested the two together, so I will.'),
];
const COMBINED_NOTE = 'Tax is charged on the discounted price.';

/** The user added this task, so the script has nothing for it. */
function improvise({ id, subject }: { id: string; subject: string }): Move[] {
  const note = 'The demo is scripted, so this task got only a placeholder.';
  return [
    write(
      `notes/task-${id}.md`,
      `# ${subject}\n\n${note}\n`,
      'This task is not in my script. I will land a placeholder, so that you can see it flow.',
    ),
    completion(id, note),
  ];
}

async function changeCheckout(job: DemoJob, results: SeenResult[], stage: Stage): Promise<Move[]> {
  if (job.checkout === undefined) return [];
  const look = read(CHECKOUT);
  const seen = resultsOf(look, results).find((result) => !result.isError);
  if (!seen) return [look];
  // If the user has put the two jobs in a row, the other's change is already there.
  if (seen.text.includes('percentOf')) return [...COMBINE, runTests];
  await stage.meet(job);
  return [write(CHECKOUT, job.checkout), runTests];
}

export async function teammate({ history, task }: DemoTurn, stage: Stage): Promise<DemoReply> {
  if (!task) return { words: 'Ready for my first task.' };
  const assigned = history.findLastIndex(({ letters }) => letters.some((letter) => letter.task));
  let results = history.slice(assigned + 1).flatMap((exchange) => exchange.results);
  if (results.some(({ name, isError }) => name === 'TaskUpdate' && !isError)) {
    return { words: 'Nothing is left for me to do.' };
  }

  const job = JOBS.find(({ subject }) => subject === task.subject);
  const conflict = results.findIndex(
    ({ name, text }) => name === 'TaskUpdate' && /conflict/i.test(text) && text.includes(CHECKOUT),
  );
  let moves: Move[];
  if (!job) {
    moves = improvise(task);
  } else if (conflict >= 0) {
    results = results.slice(conflict + 1);
    moves = [
      read(CHECKOUT, 'The other change to `checkout()` landed first. Let me see both sides.'),
      ...COMBINE,
      runTests,
      completion(task.id, `${job.note} ${COMBINED_NOTE}`),
    ];
  } else {
    const change = await changeCheckout(job, results, stage);
    moves = [...job.moves, ...change, completion(task.id, job.note)];
  }
  const possible = moves.filter((move) => stage.canTest || move !== runTests);
  return (
    nextMove(possible, results) ?? { words: `I cannot land #${task.id}, and my script ends here.` }
  );
}
