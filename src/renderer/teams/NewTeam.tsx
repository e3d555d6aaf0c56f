import { ChevronDown, ChevronRight, KeyRound } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { BUILTIN } from '../../shared/agent/engines';
import { behindWarning, plural } from '../../shared/format';
import { hostOf, teamOn } from '../../shared/hosts/host-teams';
import { defaultCommand } from '../../shared/project/commands';
import type { OptionChanges } from '../../shared/team';
import { projectPath } from '../../shared/views';
import { showSettings } from '../settings/open';
import { remedy } from '../settings/remedy';
import { hasKeyOn, useApp } from '../state/app';
import { callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { useTeam } from '../state/team';
import { Button } from '../ui/controls/Button';
import { Dialog } from '../ui/overlays/Dialog';
import { Checkbox, Field, FieldRow, Input } from '../ui/controls/Field';
import { baseName } from '../ui/format';
import { Notice } from '../ui/Notice';
import { attempt } from '../ui/overlays/toast';
import { useDraftOfAllHosts } from '../ui/hooks/useDraft';
import { optionalText, useForm } from '../ui/hooks/useForm';
import { ChoiceInput } from './fields/ChoiceInput';
import { FirstAnswer } from './FirstAnswer';
import styles from './forms.module.css';
import { showMade } from './show';
import { MainOptions, MoreOptions } from './fields/OptionFields';
import { enginesIn, toOptions, toValues } from './options';
import { RepoField } from './fields/RepoField';
import { runNewTeam } from './runNewTeam';
import { askTrust } from './trust';
import { useRepository } from './useRepository';
import { useTeamName } from './useTeamName';
import { type Way, WayField, WAYS } from './fields/WayField';
import { splitAttachments } from '../../shared/messages/attachments';
import { AttachArea } from '../attachments/AttachArea';
import { HostField } from '../hosts/HostField';

function currentRepo(host: string): string {
  const { view } = useTeam.getState();
  return view?.demo === false && hostOf(view.id) === host ? (projectPath(view) ?? '') : '';
}

interface Props {
  repo?: string;
  defaults: OptionChanges;
  defaultsOn: (host: string) => Promise<OptionChanges>;
  onClose: () => void;
}

export function NewTeam({ repo, defaults, defaultsOn, onClose }: Props): ReactNode {
  const host = useHost();
  const hasKey = useApp((state) => hasKeyOn(host, state));
  const [way, setWay] = useState<Way>('run');
  const [showsMore, setShowsMore] = useState(false);
  const [goal, setGoal] = useDraftOfAllHosts('goal');
  const form = useForm({
    repo: repo ?? currentRepo(host),
    name: '',
    base: '',
    issue: '',
    includeChanges: false,
    remember: false,
  });
  const options = useForm(() => toValues(defaults));
  const stopper = useRef<AbortController>(undefined);
  const { values } = form;
  const { data: found, error: repoError } = useRepository(values.repo);

  const issue = optionalText(values.issue);
  const words = issue
    ? issue.replace(/^.*issues\/|^#?/, 'issue ').replace(/[#?].*/, '')
    : splitAttachments(goal).text;
  const subject = way === 'draw' || words === '' ? baseName(values.repo) : words;
  const naming = useTeamName(values.name, subject, found?.branches);
  const base = optionalText(values.base);
  const uncommitted =
    found && (base === undefined || base === found.branch) ? found.uncommitted : 0;
  const behind = found?.behind.find(({ branch }) => branch === (base ?? found.branch));

  /** A path, a branch, the engines and the default mode are each one machine's. */
  function moveTo(next: string): void {
    form.set({ repo: currentRepo(next), base: '' });
    attempt(
      defaultsOn(next)
        .then(toValues)
        .then(({ mode, engine, teammateEngine }) => options.set({ mode, engine, teammateEngine })),
    );
  }

  async function create(): Promise<'stay' | undefined> {
    stopper.current = new AbortController();
    const cancelled = stopper.current.signal;
    if (naming.problem !== undefined) throw new Error(naming.problem);
    const { path, ...sources } =
      found ?? (await callOn(host, 'repo.inspect', { repo: values.repo.trim() }));
    const trust = await askTrust(host, path);
    if (!trust || cancelled.aborted) return 'stay';

    // The repository's own commands are left to its settings, where trust governs them.
    const [setup, check] = (['setup', 'check'] as const).map((kind) => {
      const usual = defaultCommand(kind, sources);
      return options.values[kind] ?? (usual?.source === 'configured' ? undefined : usual?.command);
    });
    const team = {
      name: naming.name,
      repo: path,
      base,
      includeChanges: uncommitted > 0 && values.includeChanges,
      options: { ...toOptions({ ...options.values, setup, check }), ...trust },
    };
    const made =
      way === 'draw'
        ? await callOn(host, 'team.create', { ...team, draft: true })
        : await runNewTeam(
            host,
            {
              ...team,
              goal: issue && goal.trim() === '' ? undefined : goal,
              issue,
              draft: way === 'draft',
            },
            cancelled,
          );
    if (!made) return 'stay';
    if (values.remember) attempt(callOn(host, 'repo.remember', { repo: path, setup, check }));
    await showMade(made);
    if (way !== 'draw') setGoal('');
    return undefined;
  }

  return (
    <Dialog
      title="New team"
      size="medium"
      submit={{
        label: WAYS[way].submit,
        run: create,
        onStop: way === 'draw' ? undefined : () => stopper.current?.abort(),
        waitsFor: <FirstAnswer team={teamOn(host, naming.name)} />,
        remedy,
      }}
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
      {!hasKey && enginesIn(options.values).all.includes(BUILTIN) && (
        <Notice
          icon={KeyRound}
          actions={
            <Button size="small" onClick={() => showSettings('Account')}>
              Add a key
            </Button>
          }
        >
          A team needs an API key to run on the built-in engine.
        </Notice>
      )}
      <HostField label="Run on" onChange={moveTo} />
      <RepoField error={repoError} {...form.text('repo')} />
      <WayField value={way} onChange={setWay} />
      {way !== 'draw' && (
        <Field label="Goal">
          <AttachArea
            required={!issue}
            audience={{ repo: found?.root, base }}
            placeholder={
              issue
                ? 'Anything to add to the issue?'
                : 'What should the team build, fix or find out? Paste or drop files; @ names a path.'
            }
            value={goal}
            onChange={setGoal}
          />
        </Field>
      )}
      <FieldRow>
        {way !== 'draw' && (
          <Field label="Issue">
            <Input placeholder="GitHub number or URL" {...form.text('issue')} />
          </Field>
        )}
        <Field label="Name" error={naming.problem}>
          <Input placeholder={naming.proposed} {...form.text('name')} />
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
      {behind && (
        <Notice
          actions={
            <Button size="small" onClick={() => form.set({ base: behind.upstream })}>
              Use {behind.upstream}
            </Button>
          }
        >
          {behindWarning(behind)}
        </Notice>
      )}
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
      <MainOptions form={options} found={found} />
      {(options.values.setup ?? options.values.check) !== undefined && (
        <Checkbox
          label="Keep this setup and check for the repository’s later teams"
          {...form.flag('remember')}
        />
      )}
      {showsMore && (
        <div className={styles.fields} ref={reveal}>
          <MoreOptions form={options} hasLead={way !== 'draw'} />
        </div>
      )}
    </Dialog>
  );
}

function reveal(fields: HTMLElement | null): void {
  fields?.scrollIntoView({ block: 'start' });
  fields?.querySelector('input')?.focus();
}
