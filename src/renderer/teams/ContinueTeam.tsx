import type { ReactNode } from 'react';
import type { TeamView } from '../../shared/views';
import { callApi, callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { Dialog } from '../ui/overlays/Dialog';
import { Field, Input } from '../ui/controls/Field';
import { useForm } from '../ui/hooks/useForm';
import { showMade } from './show';
import { RepoField } from './fields/RepoField';
import { useRepository } from './useRepository';
import { useTeamName } from './useTeamName';

export function ContinueTeam({
  team,
  onClose,
}: {
  team: TeamView;
  onClose: () => void;
}): ReactNode {
  const host = useHost();
  const form = useForm({ name: '', repo: team.repo ?? '' });
  const { data: found, error } = useRepository(form.values.repo);
  const { name, proposed, problem } = useTeamName(form.values.name, team.name, found?.branches);

  async function copy(): Promise<void> {
    const { path } = await callOn(host, 'repo.inspect', { repo: form.values.repo.trim() });
    await showMade(await callApi('team.continue', { team: team.id, name, repo: path }));
  }

  return (
    <Dialog
      title={`Continue ${team.name} in Kumiki`}
      description="Its unfinished tasks and its roles are copied into a new team, which waits for you to press Start. Commit what Claude Code has done first: the new team starts from the last commit."
      size="medium"
      submit={{ label: 'Create team', run: copy }}
      onClose={onClose}
    >
      <Field label="Name" error={problem}>
        <Input placeholder={proposed} {...form.text('name')} />
      </Field>
      <RepoField error={error} {...form.text('repo')} />
    </Dialog>
  );
}
