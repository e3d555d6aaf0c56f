import { ChevronDown, ChevronRight, KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '../../shared/format';
import { nameSchema } from '../../shared/names';
import type { Mode } from '../../shared/team';
import { showSettings } from '../settings/open';
import { useApp } from '../state/app';
import { call } from '../state/bridge';
import { useTeam } from '../state/team';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Checkbox, Field, FieldRow, Input, TextArea } from '../ui/Field';
import { baseName } from '../ui/format';
import { Notice } from '../ui/Notice';
import { optionalText, useForm } from '../ui/useForm';
import { ChoiceInput } from './ChoiceInput';
import styles from './forms.module.css';
import { proposeName } from './naming';
import { showMade } from './open';
import { MainOptions, MoreOptions } from './OptionFields';
import { toOptions, toValues } from './options';
import { RepoField } from './RepoField';
import { askTrust } from './trust';
import { useRepository } from './useRepository';
import { type Way, WayField, WAYS } from './WayField';

function currentRepo(): string {
  const { view } = useTeam.getState();
  return view?.demo === false ? (view.repo ?? '') : '';
}

interface Props {
  repo?: string;
  /** The user's default. */
  mode: Mode;
  onClose: () => void;
}

export function NewTeam({ repo, mode, onClose }: Props): ReactNode {
  const { teams, hasKey } = useApp();
  const [way, setWay] = useState<Way>('run');
  const [showsMore, setShowsMore] = useState(false);
  const form = useForm({
    repo: repo ?? currentRepo(),
    goal: '',
    name: '',
    base: '',
    includeChanges: false,
  });
  const options = useForm(() => toValues({ mode }));
  const { values } = form;
  const { data: found, error: repoError } = useRepository(values.repo);

  // Read once: the team that this form makes is listed before the form closes.
  const [taken] = useState(teams.map(({ name }) => name));
  const proposedName = proposeName(
    way === 'draw' || values.goal === '' ? baseName(values.repo) : values.goal,
    taken,
  );
  const name = optionalText(values.name) ?? proposedName;
  const base = optionalText(values.base);
  const uncommitted =
    found && (base === undefined || base === found.branch) ? found.uncommitted : 0;

  async function create(): Promise<'stay' | undefined> {
    const { root, configured, proposed } =
      found ?? (await call('repo.inspect', { repo: values.repo.trim() }));
    const trust = await askTrust(root);
    if (!trust) return 'stay';

    // The repository's own commands are left to its settings, where trust governs them.
    const { setup = configured.setup === undefined ? proposed.setup : undefined } = options.values;
    const { check = configured.check === undefined ? proposed.check : undefined } = options.values;
    const team = {
      name,
      repo: root,
      base,
      includeChanges: uncommitted > 0 && values.includeChanges,
      options: { ...toOptions({ ...options.values, setup, check }), ...trust },
    };
    await showMade(
      way === 'draw'
        ? await call('team.create', { ...team, draft: true })
        : await call('team.run', { ...team, goal: values.goal, draft: way === 'draft' }),
    );
    return undefined;
  }

  return (
    <Dialog
      title="New team"
      size="medium"
      submit={{ label: WAYS[way].submit, run: create }}
      footer={
        <Button
          variant="ghost"
          icon={showsMore ? ChevronDown : ChevronRight}
          className={styles.more}
          aria-expanded={showsMore}
          onClick={() => setShowsMore(!showsMore)}
        >
          More options
        </Button>
      }
      onClose={onClose}
    >
      {!hasKey && (
        <Notice
          icon={KeyRound}
          actions={
            <Button size="small" onClick={() => showSettings('Account')}>
              Add a key
            </Button>
          }
        >
          A team needs an API key to run.
        </Notice>
      )}
      <RepoField error={repoError} {...form.text('repo')} />
      <WayField value={way} onChange={setWay} />
      {way !== 'draw' && (
        <Field label="Goal">
          <TextArea
            required
            placeholder="What should the team build, fix or find out?"
            {...form.text('goal')}
          />
        </Field>
      )}
      <FieldRow>
        <Field label="Name" error={nameSchema.safeParse(name).error?.issues[0]?.message}>
          <Input placeholder={proposedName} {...form.text('name')} />
        </Field>
        <Field label="Base">
          <ChoiceInput
            placeholder={found?.branch ?? 'The current branch'}
            listLabel="List the branches"
            choices={(found?.branches ?? []).map((value) => ({ value }))}
            {...form.text('base')}
          />
        </Field>
      </FieldRow>
      {uncommitted > 0 && (
        <Checkbox
          label={`Include my uncommitted changes (${plural(uncommitted, 'file')})`}
          hint={
            values.includeChanges
              ? 'The team starts from a snapshot; your checkout stays as it is.'
              : 'Otherwise the team starts from the last commit, and will not see them.'
          }
          {...form.flag('includeChanges')}
        />
      )}
      <MainOptions form={options} configured={found?.configured} proposed={found?.proposed} />
      {showsMore && (
        <div className={styles.fields} ref={reveal}>
          <MoreOptions form={options} />
        </div>
      )}
    </Dialog>
  );
}

function reveal(fields: HTMLElement | null): void {
  fields?.scrollIntoView({ block: 'nearest' });
  fields?.querySelector('input')?.focus();
}
