/** The message of the one commit that a task lands as. */
import { progressOf, type Task } from '../../../shared/task';
import { latestMessages } from '../../git/read/history';
import { paragraphs } from '../../lib/text';

const SUBJECTS_SHOWN = 6;
const SUBJECT_LENGTH = 100;
const BODY_LENGTH = 300;

/** What its owner wrote, or else the task's own words. */
export function commitMessageOf(task: Task): string {
  const { commitMessage, note } = progressOf(task);
  return commitMessage ?? paragraphs(task.subject, note);
}

/** Shows a teammate how the log at `commit` is written: some subjects, and the start of one body. */
export async function describeLogStyle(cwd: string, commit: string): Promise<string> {
  const messages = await latestMessages(cwd, commit, SUBJECTS_SHOWN);
  const withBody = messages.find(({ body }) => body);
  const samples = messages.map((one) => {
    const body = one === withBody && one.body.slice(0, BODY_LENGTH);
    return JSON.stringify(paragraphs(one.subject.slice(0, SUBJECT_LENGTH), body));
  });
  return `It lands as one commit: give that a commitMessage in the style of the repository's latest.\n${samples.join('\n')}`;
}
