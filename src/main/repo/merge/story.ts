import type { MergePreview } from '../../../shared/contract/git/merge';
import { taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import { commitsOf } from '../../git/merge/preview';
import type { LandedRange } from '../../git/merge/rebase';
import { paragraphs } from '../../lib/text';
import type { Home } from '../../store/home';
import type { Merge } from './open';
import { splitAttachments } from '../../../shared/messages/attachments';

type Story = Pick<MergePreview, 'tasks' | 'commits' | 'commitCount' | 'message'>;

const COMMITS_SHOWN = 200;
const SUBJECT_LENGTH = 72;
/** GitHub takes 65,536 characters in a pull request. */
const BODY_LENGTH = 60_000;

/** What a merge brings, and a message that says so. */
export async function storyOf(home: Home, { repo, plan, team }: Merge): Promise<Story> {
  const commits = await commitsOf(repo, plan);
  const ids = new Set(commits.map(({ id }) => id));
  const isBrought = (task: Task): boolean => {
    const { landing, keptIn = '' } = progressOf(task);
    if (team && plan.branch === taskBranch(team.name, task.id)) return true;
    return (
      task.status === 'completed' &&
      landing !== undefined &&
      (ids.has(landing.to) || ids.has(keptIn))
    );
  };
  const all = team ? await home.team(team.name).tasks.list() : [];
  const tasks = all.filter(isBrought).map((task) => ({
    id: task.id,
    subject: task.subject,
    owner: task.owner,
    note: progressOf(task).note,
    marks: progressOf(task).marks,
    completed: task.status === 'completed',
  }));

  const goal =
    plan.branch === team?.branch
      ? (team.issue?.title ?? splitAttachments(team.goal ?? '').text).trim()
      : undefined;
  const firstSentence = goal?.split(/[.:]\s|\r?\n/)[0];
  const only = tasks.length === 1 ? tasks[0]?.subject : undefined;
  const subject = [goal, only, firstSentence].find(
    (text) => text && text.length <= SUBJECT_LENGTH && !text.includes('\n'),
  );
  const shown = commits.slice(0, COMMITS_SHOWN);
  const items =
    tasks.length > 0
      ? tasks.map((task) => [task.subject, task.note?.trim()].filter(Boolean).join('\n'))
      : shown.map((commit) => commit.subject).reverse();
  const body = items.map((item) => `- ${item.replace(/\r?\n/g, '\n  ')}`).join('\n');
  return {
    tasks,
    commits: shown,
    commitCount: commits.length,
    message: `${subject ?? `Merge ${plan.branch} into ${plan.into}`}\n\n${body.slice(0, BODY_LENGTH)}`,
  };
}

/** Undefined for a branch that is no team's. */
export async function landingsOf(home: Home, { team }: Merge): Promise<LandedRange[] | undefined> {
  if (!team) return undefined;
  return (await home.team(team.name).tasks.list()).flatMap((task) => {
    const { landing, note, commitMessage } = progressOf(task);
    const message = commitMessage ?? paragraphs(task.subject, note);
    return task.status === 'completed' && landing ? { ...landing, message } : [];
  });
}
