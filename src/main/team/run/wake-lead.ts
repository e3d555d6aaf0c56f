import { LEAD } from '../../../shared/names';
import { isTakenOff, progressOf } from '../../../shared/task';
import { paragraphs } from '../../lib/text';
import type { LiveConfig } from '../live-config';
import type { Mailer } from '../mail/mailer';
import type { LiveMember } from '../member/member';
import { teammatesOf } from '../roster';
import { type Board, taskRefs } from '../tasks/board';
import { completedNews } from '../tasks/lead-news';
import { mayTake } from '../tasks/scheduler';
import { stallReasons } from '../tasks/stalls';

/**
 * The whole team is idle. The lead hears what its teammates said, and of work that nobody can do.
 * False if there is nothing to tell. `answered`: a model has answered in this run.
 */
export async function wakeLead(
  members: ReadonlyMap<string, LiveMember>,
  board: Board,
  config: LiveConfig,
  mailer: Mailer,
  { answered }: { answered: boolean },
): Promise<boolean> {
  const lead = members.get(LEAD);
  if (!lead || lead.stopState.current || config.current.draft) return false;
  const reports = (await lead.inbox.read()).filter(({ type }) => type === 'idle_notification');
  const unstaffed = board.ready.filter(
    (task) =>
      !isTakenOff(task) &&
      // The lead may have left its own for later, but then the user's resume is that later.
      (progressOf(task).createdBy !== LEAD || !answered) &&
      !teammatesOf(config.current).some((one) => mayTake(config.current, one, task)),
  );
  const id = `all-idle:${reports.at(-1)?.id ?? unstaffed.at(-1)?.id ?? ''}`;
  if ((reports.length === 0 && unstaffed.length === 0) || lead.log.hasSeen(id)) return false;

  const open = board.all.filter(({ status }) => status !== 'completed').map((task) => task.id);
  const state =
    open.length > 0
      ? `Not completed: ${taskRefs(open)}.`
      : board.tasks.size > 0 && 'Every task is completed.';
  const toldUntil = Date.now();
  const isTold = await mailer.tell(
    LEAD,
    id,
    paragraphs(
      'The whole team is idle.',
      completedNews(
        board.all,
        config.member(LEAD)?.toldUntil ?? 0,
        reports.map(({ text }) => text),
      ),
      state,
      stallReasons(board, config.current, (name) => members.get(name)?.stopState.failure).join(
        '\n',
      ),
      'Unless you give it more work, your next text ends the run, as its summary.',
    ),
  );
  if (isTold) await config.updateMember(LEAD, (member) => ({ ...member, toldUntil }));
  return isTold;
}
