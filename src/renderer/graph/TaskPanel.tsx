import { Ellipsis, GitBranch, GitMerge, RotateCcw, Trash2, Undo2, X } from 'lucide-react';
import type { FocusEvent, ReactNode } from 'react';
import { can } from '../../shared/capabilities';
import { taskBranch } from '../../shared/names';
import { progressOf, type Task } from '../../shared/task';
import { RequestCard } from '../requests/RequestCard';
import { closeSide } from '../state/layout';
import { useTeam, useTeamView } from '../state/team';
import { IconButton } from '../ui/controls/Button';
import { Marks } from '../ui/Marks';
import { Menu } from '../ui/overlays/Menu';
import { attempt } from '../ui/overlays/toast';
import { showTeamMerge } from '../worktrees/open';
import { useHistoryActions } from './actions';
import type { CardModel } from './model/cards';
import { requestsOf } from './model/status';
import { AgentReviews } from './panel/AgentReviews';
import { TaskDiff, CheckOutput } from './panel/TaskDiff';
import { TaskCollisions } from './panel/TaskCollisions';
import { Deleted } from './panel/Deleted';
import { History } from './panel/History';
import { showLandDialog } from './panel/LandDialog';
import { Links } from './panel/Links';
import { Overtaken } from './panel/Overtaken';
import styles from './panel/panel.module.css';
import { Properties } from './panel/Properties';
import { TakenOff } from './panel/TakenOff';
import { TextSection } from './panel/TextSection';
import { StatusLabel } from './parts/StatusLabel';
import { TitleInput } from './parts/TitleInput';
import { useBoard } from './state/board';
import { useEditable } from './state/editable';
import { change, remove, saveDraft, saveTyped } from './state/edits';
import { focusTasks } from './state/selection';
import { showTakeBackDialog } from './take-back/TakeBackDialog';
import { TakenBack } from './take-back/TakenBack';

function close(): void {
  closeSide();
  focusTasks();
}

function TaskActions({ task }: { task: Task }): ReactNode {
  const { id, status } = task;
  const team = useTeamView();
  const verb = status === 'completed' ? 'Reopen' : 'Release';
  return (
    <Menu
      trigger={<IconButton icon={Ellipsis} label={`Actions for #${id}`} />}
      items={[
        can(team).land &&
          status !== 'completed' && {
            label: 'Land now…',
            icon: GitMerge,
            run: () => showLandDialog(team.id, task),
          },
        can(team).land &&
          (status !== 'pending' || progressOf(task).startedAt !== undefined) && {
            label: 'Merge its branch…',
            icon: GitBranch,
            run: () => showTeamMerge(team, taskBranch(team.name, id)),
          },
        can(team).land &&
          status === 'completed' && {
            label: 'Take back…',
            icon: Undo2,
            run: () => showTakeBackDialog(team.id, id),
          },
        status !== 'pending' && {
          label: `${verb}…`,
          icon: RotateCcw,
          run: () => change(verb, [id], { status: 'pending', owner: null }),
        },
        'separator',
        { label: 'Delete', icon: Trash2, danger: true, run: () => remove([id]) },
      ]}
    />
  );
}

function Details({ task, card }: { task: Task; card: CardModel }): ReactNode {
  const team = useTeamView();
  const lands = can(team).land;
  const { id } = task;
  const isEditable = useEditable(id);
  const { note, check, marks } = progressOf(task);
  return (
    <>
      <div className={styles.lead}>
        <TitleInput
          className={styles.title}
          aria-label="Title"
          readOnly={!isEditable}
          task={id}
          value={task.subject}
          onCommit={(byKey) => {
            // Leaving the field commits it.
            if (byKey && document.activeElement instanceof HTMLElement) {
              document.activeElement.blur();
            } else attempt(saveDraft(id, 'subject'));
          }}
          onAbandon={focusTasks}
        />
        {card.detail !== undefined && <p className="muted">{card.detail}</p>}
        <Overtaken id={id} field="subject" stored={task.subject} />
      </div>
      {requestsOf(task, team).map((request) => (
        <RequestCard key={request.id} team={team.id} request={request} />
      ))}
      <TaskCollisions task={task} />
      <TakenOff task={task} />
      <TakenBack task={task} />
      <Marks marks={marks} />
      {check?.passed === false && <CheckOutput check={check} />}
      <Properties task={task} />
      <AgentReviews task={task} />
      <TextSection id={id} field="description" stored={task.description} />
      <Links task={task} />
      {lands && (
        <>
          <TextSection id={id} field="note" stored={note ?? ''} />
          {check?.passed && <CheckOutput check={check} />}
          <TaskDiff task={task} />
          <History id={id} />
        </>
      )}
    </>
  );
}

/** All about one task, beside the graph. */
export function TaskPanel({ id }: { id: string }): ReactNode {
  const task = useTeam(({ tasks }) => tasks.get(id));
  const card = useBoard(({ cards }) => cards.get(id));
  const isEditable = useEditable(id);
  useHistoryActions();

  /** Not for a click on the panel's own text, nor for another window, such as a file picker. */
  function saveOnLeaving({ currentTarget: panel, relatedTarget: next }: FocusEvent): void {
    const isInside = next ? panel.contains(next) : panel.matches(':hover');
    if (!isInside && document.hasFocus()) attempt(saveTyped(id));
  }

  return (
    <section className={styles.panel} aria-label={`Task #${id}`} onBlur={saveOnLeaving}>
      <header className={styles.header}>
        <h2>#{id}</h2>
        {card && <StatusLabel status={card} />}
        <div className={styles.tools}>
          {task && isEditable && <TaskActions task={task} />}
          <IconButton icon={X} label="Close the task" onClick={close} />
        </div>
      </header>
      <div key={id} className={styles.body}>
        {task && card ? <Details task={task} card={card} /> : <Deleted id={id} />}
      </div>
    </section>
  );
}
