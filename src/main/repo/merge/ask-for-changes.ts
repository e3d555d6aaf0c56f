/** Turns the user's comments on a team's work into tasks for the teammates who wrote those lines. */
import { KumikiError } from '../../../shared/errors';
import { commentLines, quoteOf, type LineComment } from '../../../shared/git/comments';
import type { FileDiff } from '../../../shared/git/diff';
import { LIMITS } from '../../../shared/limits';
import { LEAD } from '../../../shared/names';
import { progressOf, type Task, type TaskDraft } from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { commitTree } from '../../git/commit/commit-all';
import type { MergePlan } from '../../git/merge/plan';
import { linesAt, writerOf } from '../../git/read/blame';
import { diffFiles } from '../../git/read/diff';
import { commitsSince } from '../../git/read/history';
import { paragraphs } from '../../lib/text';

/** A task that has landed, with what it brought. */
interface Landed {
  task: Task;
  from: string;
  to: string;
  commits: string[];
  files: FileDiff[];
}

/** One draft for each task whose lines were commented on. It follows that task, and has its owner. */
export async function changeTasks(
  team: TeamConfig,
  tasks: Task[],
  plan: MergePlan,
  comments: LineComment[],
): Promise<TaskDraft[]> {
  const cwd = team.repo;
  const landed = await landedOf(cwd, tasks);
  const merged = await commitTree(cwd, {
    tree: plan.tree,
    parents: [...new Set([plan.tip, plan.base])],
    message: 'The merge that was commented on',
  });
  const byTask = new Map<Task | undefined, LineComment[]>();
  for (const given of comments) {
    const named = landed.find(({ task }) => task.id === given.taskId);
    if (given.taskId && !tasks.some(({ id }) => id === given.taskId)) {
      throw new KumikiError('not_found', `${team.name} has no task #${given.taskId}.`);
    }
    const [from, to] = named ? [named.from, named.to] : [plan.base, merged];
    const { comment, isThere } = await located(
      cwd,
      given,
      given.side === 'old' ? from : to,
      landed,
    );
    const isWritten = isThere && !named && comment.side === 'new';
    const commit = isWritten ? await writerOf(cwd, merged, comment) : undefined;
    const { task } = named ?? authorOf(comment, commit, landed) ?? {};
    byTask.set(task, [...(byTask.get(task) ?? []), comment]);
  }
  return [...byTask].map(([task, own]) => draftFor(team, task, own));
}

/** The latest first. */
async function landedOf(cwd: string, tasks: Task[]): Promise<Landed[]> {
  const landed: Landed[] = [];
  const byTime = (task: Task): number => progressOf(task).completedAt ?? 0;
  for (const task of tasks.toSorted((a, b) => byTime(b) - byTime(a))) {
    const { landing, keptIn, mergeIn } = progressOf(task);
    if (task.status !== 'completed' || !landing || mergeIn) continue;
    const { from, to } = landing;
    const [commits, files] = await Promise.all([
      commitsSince(cwd, from, to),
      diffFiles(cwd, from, to),
    ]);
    landed.push({ task, from, to, files, commits: keptIn ? [...commits, keptIn] : commits });
  }
  return landed;
}

/** Where the comment's line is now: the branch may have moved since it was written. */
async function located(
  cwd: string,
  comment: LineComment,
  commit: string,
  landed: Landed[],
): Promise<{ comment: LineComment; isThere: boolean }> {
  const { path, line, side, quote } = comment;
  const renamed = landed.flatMap(({ files }) => files).findLast((file) => file.path === path);
  let lines = await linesAt(cwd, commit, path);
  if (lines.length === 0 && side === 'old' && renamed?.oldPath) {
    lines = await linesAt(cwd, commit, renamed.oldPath);
  }
  if (quote === undefined) {
    const text = lines[line - 1];
    if (text !== undefined) return { comment: { ...comment, quote: quoteOf(text) }, isThere: true };
    const problem = lines.length > 0 ? `${path} has no line ${line}` : `There is no file ${path}`;
    throw new KumikiError(
      'not_found',
      `${problem} in the team's work: see its diff (kumiki diff).`,
    );
  }
  const [nearest] = lines
    .flatMap((text, at) => (quoteOf(text) === quote ? at + 1 : []))
    .sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
  return { comment: { ...comment, line: nearest ?? line }, isThere: nearest !== undefined };
}

/** Who wrote the line, or else removed one like it, or else last changed its file. */
function authorOf(
  { path, side, quote }: LineComment,
  commit: string | undefined,
  landed: Landed[],
): Landed | undefined {
  const fileOf = ({ files }: Landed): FileDiff | undefined =>
    files.find((file) => file.path === path || file.oldPath === path);
  const sign = side === 'old' ? '-' : '+';
  const hasLine = (one: Landed): boolean =>
    (fileOf(one)?.patch ?? '')
      .split('\n')
      .some((row) => row.startsWith(sign) && quoteOf(row.slice(1)) === quote);
  // After a squash, one commit holds the work of several.
  const writers = landed.filter(({ commits }) => commit !== undefined && commits.includes(commit));
  const candidates = writers.length > 0 ? writers : landed;
  return candidates.find(hasLine) ?? candidates.find(fileOf) ?? writers[0];
}

function draftFor(team: TeamConfig, task: Task | undefined, comments: LineComment[]): TaskDraft {
  const writer = team.members.find(
    ({ name, readOnly }) => name === task?.owner && name !== LEAD && !readOnly,
  );
  const what = task ? `#${task.id} ${task.subject}` : 'the team’s work';
  return {
    // With no number: it may become a commit's subject, where GitHub would take that for an issue's.
    subject: `Address the comments on ${task ? `“${task.subject}”` : what}`.slice(
      0,
      LIMITS.subject,
    ),
    description: paragraphs(
      `The user read ${what} before merging it, and asks for these changes. Each comment quotes its line, whose number may have changed since.`,
      ...commentLines(comments),
    ),
    owner: writer?.name,
    blockedBy: task ? [task.id] : [],
  };
}
