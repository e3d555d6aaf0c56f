import { type ReactNode, useState } from 'react';
import { LEAD } from '../../shared/names';
import { projectPath, type TeamView } from '../../shared/views';
import { toGrants, toGrantValues } from '../settings/grant-values';
import { GrantFields } from '../settings/GrantFields';
import { refreshSettings } from '../state/app';
import { callApi, callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { useTeam } from '../state/team';
import { Button } from '../ui/controls/Button';
import { Dialog } from '../ui/overlays/Dialog';
import { Checkbox } from '../ui/controls/Field';
import { Notice } from '../ui/Notice';
import { attempt } from '../ui/overlays/toast';
import { useForm } from '../ui/hooks/useForm';
import { useLoad } from '../ui/hooks/useLoad';
import { MainOptions, MoreOptions } from './fields/OptionFields';
import { toChanges, toValues } from './options';
import { settleTrust } from './trust';

export function TeamSettings({
  team,
  onClose,
}: {
  team: TeamView;
  onClose: () => void;
}): ReactNode {
  const host = useHost();
  const [before] = useState(() => toValues(team.options ?? {}));
  const form = useForm(before);
  const [grantsBefore] = useState(() => toGrantValues(team.options?.grants));
  const sandbox = useForm({ grants: grantsBefore, remember: false });
  // A run may take up the repository's new commands while this is open.
  const now = useTeam(({ view }) => (view?.id === team.id ? view : team));
  const path = projectPath(team);
  const { data: repo, reload } = useLoad(
    'repo.inspect',
    path === undefined ? undefined : { repo: path },
  );

  async function save(): Promise<void> {
    const changes = toChanges(before, form.values, await refreshSettings(host));
    const grants = toGrants(sandbox.values.grants);
    if (sandbox.values.grants !== grantsBefore) changes.options = { ...changes.options, grants };
    await callApi('team.configure', { team: team.id, ...changes });
    if (!sandbox.values.remember || path === undefined) return;
    const { setup, check } = form.values;
    await callOn(host, 'repo.remember', { repo: path, setup, check, grants });
  }

  const trusted = repo?.trust.trusted ? repo.configured : undefined;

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
          The repository’s own commands and rules, as they are now, are not trusted, so they do not
          run.
        </Notice>
      )}
      <MainOptions form={form} found={{ configured: now.runner ? now.projectCommands : trusted }} />
      <MoreOptions form={form} hasLead={team.members.some(({ name }) => name === LEAD)} />
      <p className="muted">
        The sandbox grants this team the following, beside what Settings and the repository do.
      </p>
      <GrantFields value={sandbox.values.grants} onChange={(grants) => sandbox.set({ grants })} />
      <Checkbox
        label="Keep the setup, the check and these grants for the repository’s later teams"
        {...sandbox.flag('remember')}
      />
    </Dialog>
  );
}
