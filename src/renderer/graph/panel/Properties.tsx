import { ChevronDown, MessageSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { can } from '../../../shared/capabilities';
import { formatCost, formatTokens } from '../../../shared/format';
import { progressOf, type Task } from '../../../shared/task';
import type { Usage } from '../../../shared/agent/usage';
import { showChat } from '../../state/layout';
import { useTeamView } from '../../state/team';
import { Avatar } from '../../ui/Avatar';
import { Button } from '../../ui/controls/Button';
import { Checkbox } from '../../ui/controls/Field';
import { formatDuration } from '../../ui/format';
import { attempt } from '../../ui/overlays/toast';
import { ownerOf } from '../model/status';
import { pickOwner } from '../parts/pickers';
import { useEditable } from '../state/editable';
import { change } from '../state/edits';
import styles from './panel.module.css';

function describeUsage({ cost, input, output, cacheRead, cacheWrite }: Usage): string {
  return `${formatCost(cost)} · ${formatTokens(input + output + cacheRead + cacheWrite)} tokens`;
}

export function Properties({ task }: { task: Task }): ReactNode {
  const team = useTeamView();
  const isEditable = useEditable(task.id);
  const member = ownerOf(task, team);
  const usage = team.taskUsage[task.id];
  const { review = false, startedAt, completedAt } = progressOf(task);
  const reviewsAll = team.options?.review ?? false;
  return (
    <dl className={styles.properties}>
      <dt>Owner</dt>
      <dd>
        <Button
          className={styles.owner}
          size="small"
          variant="ghost"
          aria-label={`Owner: ${task.owner ?? 'Anyone'}`}
          disabled={!isEditable}
          onClick={() => pickOwner([task.id])}
        >
          {task.owner !== undefined && <Avatar name={task.owner} color={member?.color} size={16} />}
          <span className="truncate">{task.owner ?? 'Anyone'}</span>
          <ChevronDown size={12} aria-hidden />
        </Button>
        {member && (
          <Button size="small" icon={MessageSquare} onClick={() => showChat(member.name)}>
            Open log
          </Button>
        )}
      </dd>
      {can(team).land && task.status !== 'completed' && (
        <>
          <dt>Landing</dt>
          <dd>
            <Checkbox
              label={reviewsAll ? 'You review every task of this team' : 'Review before it lands'}
              checked={review || reviewsAll}
              disabled={reviewsAll}
              onChange={(checked) =>
                attempt(change('Change the review of', [task.id], { review: checked }))
              }
            />
          </dd>
        </>
      )}
      {usage && (
        <>
          <dt>Cost</dt>
          <dd>{describeUsage(usage)}</dd>
        </>
      )}
      {task.status === 'completed' && startedAt !== undefined && completedAt !== undefined && (
        <>
          <dt>Took</dt>
          <dd>{formatDuration(completedAt - startedAt)}</dd>
        </>
      )}
    </dl>
  );
}
