import { can } from '../../shared/capabilities';
import { LEAD } from '../../shared/names';
import type { Mode } from '../../shared/team';
import type { MemberView } from '../../shared/views';
import { useActions } from '../state/actions';
import { callApi } from '../state/bridge';
import { useTeamView } from '../state/team';
import { confirmInDialog, showDialog } from '../ui/overlays/dialogs';
import { ModelDialog } from './ModelDialog';

export interface Steering {
  canConfigure: boolean;
  canInterrupt: boolean;
  canRetry: boolean;
  canRemove: boolean;
  interrupt: () => Promise<void>;
  retry: () => Promise<void>;
  shutDown: () => Promise<unknown>;
  forceStop: () => void;
  setMode: (mode: Mode) => unknown;
  chooseModel: () => void;
}

/** What the user can do to a member, which the command palette offers too. */
export function useSteering({
  name,
  state,
  engine,
  model,
  interrupted,
  retryAt,
}: MemberView): Steering {
  const view = useTeamView();
  const { id: team, members } = view;
  const target = { team, member: name };
  const isOurs = can(view).control && members.some((member) => member.name === name);

  const waitsForEngine = state === 'waiting' && retryAt !== undefined;

  const steering: Steering = {
    canConfigure: isOurs,
    canInterrupt: isOurs && !interrupted && ['working', 'retrying', 'waiting'].includes(state),
    canRetry: isOurs && (state === 'failed' || interrupted === true || waitsForEngine),
    canRemove: isOurs && name !== LEAD,
    interrupt: () => callApi('member.interrupt', target),
    retry: () => callApi('member.retry', target),
    shutDown: () => callApi('member.shutdown', target),
    forceStop: () =>
      confirmInDialog({
        title: `Force ${name} to stop?`,
        description: `Its commands end now and it leaves the team. Its work is kept, and a task that it has not finished goes back to pending.`,
        label: 'Force stop',
        destructive: true,
        run: () => callApi('member.stop', target),
      }),
    setMode(mode) {
      const run = (): Promise<void> => callApi('member.configure', { ...target, mode });
      if (mode !== 'bypassPermissions') return run();
      confirmInDialog({
        title: `Let ${name} bypass permissions?`,
        description: 'It will run any command without asking, outside the sandbox.',
        label: 'Bypass permissions',
        destructive: true,
        run,
      });
      return undefined;
    },
    chooseModel: () =>
      showDialog((close) => (
        <ModelDialog {...target} engine={engine} model={model} onClose={close} />
      )),
  };

  const offers = [
    ['interrupt', `Interrupt ${name}`, steering.canInterrupt],
    ['retry', `Retry ${name}`, steering.canRetry],
    ['chooseModel', `Change ${name}’s model…`, steering.canConfigure],
    ['shutDown', `Ask ${name} to shut down`, steering.canRemove],
    ['forceStop', `Force ${name} to stop…`, steering.canRemove],
  ] as const;
  useActions(
    offers
      .filter(([, , isOffered]) => isOffered)
      .map(([verb, title]) => ({
        id: `member.${verb}:${name}`,
        title,
        group: 'Team',
        run: steering[verb],
      })),
  );
  return steering;
}
