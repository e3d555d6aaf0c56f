// A team that builds whatever graph it is given. Like a real model it reads its history, so it
// carries on sensibly after any interruption.
import { isDeepStrictEqual } from 'node:util';
import { bash, call, cast, spawn, write } from '../../test/support/model';

export const TEAMMATES = ['alice', 'bob', 'chie'];
/** It needs the user's approval for each task. */
export const PLANNER = 'chie';

/** The lead's question stays pending to the end, and so keeps every run alive until it is killed. */
const OPENING = [
  ...TEAMMATES.map((name) => spawn(name, { planRequired: name === PLANNER })),
  call('AskUser', { question: 'Finish?' }),
];

function lead({ history }) {
  const results = history.flatMap((exchange) => exchange.results);
  const isDone = ({ name, input }) =>
    results.some((one) => !one.isError && one.name === name && isDeepStrictEqual(one.input, input));
  return OPENING.find((step) => !isDone(step)) ?? 'All done.';
}

/**
 * It notes any blocker whose code is missing, and every third task edits a shared file. The task's
 * own file comes last, so where that is, the work is whole.
 */
function work(id, blockers, { buggy }) {
  return bash(
    [
      ...blockers.map((blocker) => `test -e task-${blocker} || touch missing-${blocker}-in-${id}`),
      buggy ? 'touch bug' : 'rm -f bug',
      Number(id) % 3 === 0 && `echo ${id} >> shared`,
      // Resolves a conflict by keeping both sides.
      `lines=$(grep -E '^[0-9]+$' shared | sort -un); printf '%s\\n' $lines > shared`,
      `echo ${id} > task-${id}`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
}

const OVER =
  /is completed|cannot land before|no longer yours|has landed your task|no task #?\d|Only its owner|cannot be started|is blocked by/i;

function isOver(task, heard) {
  const names = new RegExp(`(#|no task )${task.id}\\b`);
  return heard.some(({ text }) => OVER.test(text) && names.test(text) && !/^Reminder/.test(text));
}

/** A note that no other call writes again, so that its loss shows; then the work; then landing. */
function teammate({ history, task, result, letters, member, step }) {
  const question = letters.find(({ text }) => text.startsWith('Approve req_'));
  if (question) return call('Respond', { requestId: question.requestId, approve: true });

  const start = history.findLastIndex((exchange) => exchange.letters.some((one) => one.task));
  if (start < 0) return 'Ready.';
  const { letters: withAssignment } = history[start];
  const place = withAssignment.findLastIndex((one) => one.task);
  const since = history.slice(start + 1);
  const results = since.flatMap((exchange) => exchange.results);
  const later = [...withAssignment.slice(place + 1), ...since.flatMap((one) => one.letters)];
  if (isOver(task, [...results, ...later])) return 'Over.';

  if (result?.isError && (result.name === 'SubmitPlan' || result.text.includes('SubmitPlan'))) {
    return call('SubmitPlan', { plan: `Build #${task.id}.` });
  }
  if (!results.some(({ name, isError }) => name === 'write' && !isError)) {
    return write(`notes/${task.id}-${member}-${step}`, 'draft\n');
  }
  const succeeded = result?.isError ? undefined : result?.name;
  if (succeeded === 'write') return call('read', { file_path: result.input.file_path });
  if (succeeded === 'read') {
    const { file_path } = result.input;
    return call('edit', { file_path, old_string: 'draft', new_string: 'final' });
  }
  if (succeeded === 'bash') return call('TaskUpdate', { taskId: task.id, status: 'completed' });

  const blockers = [...withAssignment[place].text.matchAll(/^- #(\d+)/gm)].map(([, id]) => id);
  const isFirstTry = !results.some(({ name }) => name === 'bash');
  return work(task.id, blockers, { buggy: Number(task.id) % 4 === 0 && isFirstTry });
}

export const script = cast({ 'team-lead': lead, '*': teammate });
