import { type ReactNode, useState } from 'react';
import { projectPath, type TeamView } from '../../shared/views';
import { refreshSettings } from '../state/app';
import { call } from '../state/bridge';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Notice } from '../ui/Notice';
import { attempt } from '../ui/toast';
import { useForm } from '../ui/useForm';
import { useLoad } from '../ui/useLoad';
import { MainOptions, MoreOptions } from './OptionFields';
import { toChanges, toValues } from './options';
import { settleTrust } from './trust';

export function TeamSettings({
  team,
  onClose,
}: {
  team: TeamView;
  onClose: () => void;
}): ReactNode {
  const [before] = useState(() => toValues(team.options ?? {}));
  const form = useForm(before);
  const path = projectPath(team);
  const { data: repo, reload } = useLoad(
    'repo.inspect',
    path === undefined ? undefined : { repo: path },
  );

  async function save(): Promise<void> {
    const changes = toChanges(before, form.values, await refreshSettings());
    await call('team.configure', { team: team.id, ...changes });
  }

  return (
    <Dialog
      title={`Settings of ${team.name}`}
      description="Changes take effect at once, also while the team runs."
      size="medium"
      submit={{ label: 'Save', run: save }}
      onClose={onClose}
    >
      {repo?.trust.trusted === false && (
        <Notice
          actions={
            <Button
              size="small"
              onClick={() => attempt(settleTrust(team.id, repo.path).then(reload))}
            >
              Review…
            </Button>
          }
        >
          The repository’s own commands and rules are not trusted, so they do not run.
        </Notice>
      )}
      <MainOptions form={form} configured={repo?.trust.trusted ? repo.configured : undefined} />
      <MoreOptions form={form} />
    </Dialog>
  );
}
