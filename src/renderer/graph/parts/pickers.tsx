import { UserX } from 'lucide-react';
import { can } from '../../../shared/capabilities';
import { downstream, cycleWith, formatCycle } from '../../../shared/graph';
import { LEAD } from '../../../shared/names';
import { useTeam } from '../../state/team';
import { Avatar } from '../../ui/Avatar';
import { showDialog } from '../../ui/overlays/dialogs';
import { searchCards, type CardModel } from '../model/cards';
import { idList } from '../model/words';
import { boardState } from '../state/board';
import { change, link, unlink } from '../state/edits';
import { focusTasks, openTask } from '../state/selection';
import { Picker, type PickerChoice } from './Picker';
import { StatusIcon } from './StatusLabel';

const found = (query: string): CardModel[] => searchCards(boardState().cards.values(), query);

const choiceOf = ({ id, kind, subject, word }: CardModel): Omit<PickerChoice, 'run'> => ({
  value: id,
  icon: <StatusIcon kind={kind} />,
  label: `#${id} ${subject}`,
  hint: word,
});

export function findTask(): void {
  const search = (query: string): PickerChoice[] =>
    found(query).map((card) => ({
      ...choiceOf(card),
      run() {
        openTask(card.id);
        // The dialog holds on to the focus until it is gone.
        requestAnimationFrame(focusTasks);
      },
    }));
  showDialog((close) => (
    <Picker
      title="Find a task"
      placeholder="Number, title, owner or status"
      search={search}
      onClose={close}
    />
  ));
}

export function pickBlocker(id: string): void {
  function search(query: string): PickerChoice[] {
    const { tasks } = useTeam.getState();
    const blockers = new Set(tasks.get(id)?.blockedBy);
    const later = downstream(tasks, id);
    const others = found(query).filter((card) => card.id !== id);
    return others.map((card) => {
      const edge = { id, after: card.id };
      if (blockers.has(card.id)) {
        return { ...choiceOf(card), checked: true, run: () => unlink(edge) };
      }
      if (!later.has(card.id)) return { ...choiceOf(card), checked: false, run: () => link(edge) };
      return {
        ...choiceOf(card),
        disabled: true,
        // Worked out only for the few choices that are shown.
        get hint() {
          return `Would make a cycle: ${formatCycle(cycleWith(tasks, id, card.id) ?? [])}`;
        },
        run: () => link(edge),
      };
    });
  }
  showDialog((close) => (
    <Picker
      title={`Blockers of #${id}`}
      description="Choose a task for it to wait for, or a ticked one to stop waiting."
      placeholder="Number or title"
      search={search}
      onClose={close}
    />
  ));
}

export function pickOwner(ids: string[]): void {
  function search(query: string): PickerChoice[] {
    const { view, tasks } = useTeam.getState();
    const choice = (owner: string | null): Pick<PickerChoice, 'checked' | 'run'> => ({
      checked: ids.every((id) => (tasks.get(id)?.owner ?? null) === owner),
      run: () => change('Change the owner of', ids, { owner }),
    });
    const members = (view?.members ?? [])
      .filter(({ name }) => name !== LEAD || (view && can(view).assignToLead))
      .map(({ name, color, role }) => ({
        value: `member ${name}`,
        icon: <Avatar name={name} color={color} size={16} />,
        label: name,
        hint: role,
        ...choice(name),
      }));
    const nobody = { value: 'none', icon: <UserX size={16} aria-hidden />, label: 'Anyone' };
    return [...members, { ...nobody, hint: 'The first free teammate', ...choice(null) }].filter(
      ({ label }) => label.toLowerCase().includes(query.trim().toLowerCase()),
    );
  }
  showDialog((close) => (
    <Picker title={`Owner of ${idList(ids)}`} placeholder="Name" search={search} onClose={close} />
  ));
}
