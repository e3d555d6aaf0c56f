import type { ReactNode } from 'react';
import { BUILTIN, engineTitle } from '../../../shared/agent/engines';
import {
  type Commands,
  type CommandSource,
  defaultCommand,
} from '../../../shared/project/commands';
import { useMachine } from '../../state/app';
import { Checkbox, Field, FieldRow, Input, Select } from '../../ui/controls/Field';
import type { Form } from '../../ui/hooks/useForm';
import { useLoad } from '../../ui/hooks/useLoad';
import {
  EngineField,
  TeamEngine,
  TeammateEngines,
  UncountedNotice,
  useEngines,
} from './EngineFields';
import { ModeField } from './ModeField';
import { BudgetField, EffortField } from './ModelFields';
import { ModelInput } from './ModelInput';
import { enginesIn, type OptionValues } from '../options';

interface Props {
  form: Form<OptionValues>;
  /** What counts until the user types a command, by where it is from. */
  found?: Partial<Record<CommandSource, Commands>>;
}

const PURPOSES = {
  setup: 'Runs in each new worktree.',
  check: 'Must pass before a task lands.',
};

const SOURCES: Record<CommandSource, string> = {
  remembered: 'Kept for this repository.',
  configured: 'From its settings.',
  proposed: 'Proposed.',
};

function CommandField({ name, form, found = {} }: Props & { name: keyof Commands }): ReactNode {
  const typed = form.values[name];
  const usual = defaultCommand(name, found);
  const value = typed ?? usual?.command ?? '';
  const hint = (
    <>
      {name === 'check' && value.trim() === ''
        ? 'Without one, tasks land unchecked.'
        : PURPOSES[name]}{' '}
      {typed === undefined && usual && SOURCES[usual.source]}
      {usual?.source === 'configured' && value !== usual.command && (
        <button type="button" className="link" onClick={() => form.set({ [name]: undefined })}>
          Use the repository’s
        </button>
      )}
    </>
  );
  return (
    <Field label={name === 'setup' ? 'Setup' : 'Check'} hint={hint}>
      <Input
        mono
        placeholder="None"
        value={value}
        onChange={(event) => form.set({ [name]: event.target.value })}
      />
    </Field>
  );
}

/** The options that every team needs a decision on. */
export function MainOptions(props: Props): ReactNode {
  const { form } = props;
  const engines = useEngines();
  const budget = useMachine().settings?.budget;
  return (
    <>
      <FieldRow>
        <CommandField name="setup" {...props} />
        <CommandField name="check" {...props} />
      </FieldRow>
      <FieldRow>
        <TeamEngine form={form} engines={engines} />
        <ModeField {...form.text('mode')} />
        <BudgetField placeholder={String(budget ?? '')} {...form.text('budget')} />
      </FieldRow>
      <UncountedNotice form={form} engines={engines} />
    </>
  );
}

const usualModel = (engine: string, builtin: string | undefined): string | undefined =>
  engine === BUILTIN ? builtin : `As set in ${engineTitle(engine)}`;

export function MoreOptions({
  form,
  hasLead,
}: Pick<Props, 'form'> & { hasLead: boolean }): ReactNode {
  const models = useLoad('models.list', {});
  const { settings } = useMachine();
  const engines = useEngines();
  const { lead, teammates, reviewer } = enginesIn(form.values);
  const isSame = lead === teammates && (lead !== BUILTIN || !settings?.teammateModel);
  return (
    <>
      <Checkbox label="Let me review each task before it lands" {...form.flag('review')} />
      <Checkbox
        label="Have an agent review each task before it lands"
        hint="Its findings go back to the teammate. After two rounds, you decide."
        {...form.flag('reviewer')}
      />
      {form.values.reviewer && (
        <FieldRow>
          <EngineField
            label="Reviewer’s engine"
            unset="As the teammates"
            engines={engines}
            {...form.text('reviewerEngine')}
          />
          <Field label="Reviewer’s model">
            <ModelInput
              models={models}
              engine={reviewer}
              placeholder={
                reviewer === teammates ? 'As the teammates' : usualModel(reviewer, settings?.model)
              }
              {...form.text('reviewerModel')}
            />
          </Field>
        </FieldRow>
      )}
      <TeammateEngines form={form} engines={engines} hasLead={hasLead} />
      <FieldRow>
        <Field label="Model">
          <ModelInput
            models={models}
            engine={lead}
            placeholder={usualModel(lead, settings?.model)}
            {...form.text('model')}
          />
        </Field>
        <Field label="Teammates’ model">
          <ModelInput
            models={models}
            engine={teammates}
            placeholder={
              isSame
                ? 'The same'
                : usualModel(teammates, settings?.teammateModel ?? settings?.model)
            }
            {...form.text('teammateModel')}
          />
        </Field>
      </FieldRow>
      <FieldRow>
        <EffortField label="Effort" unset="As in Settings" {...form.text('effort')} />
        <EffortField
          label="Teammates’ effort"
          unset={form.values.effort ? 'The same' : 'As in Settings'}
          {...form.text('teammateEffort')}
        />
      </FieldRow>
      <FieldRow>
        <Field label="Plans are approved by">
          <Select {...form.text('plans')}>
            <option value="lead">The lead</option>
            <option value="user">Me</option>
          </Select>
        </Field>
        <Field label="Most teammates at once">
          <Input
            type="number"
            min={1}
            max={200}
            placeholder={String(settings?.teammates ?? '')}
            {...form.text('teammates')}
          />
        </Field>
      </FieldRow>
      <FieldRow>
        <Field label="Checks at once">
          <Input
            type="number"
            min={1}
            max={64}
            placeholder={String(settings?.parallelChecks ?? '')}
            {...form.text('parallelChecks')}
          />
        </Field>
        <Field label="Seconds a check may take">
          <Input
            type="number"
            min={1}
            placeholder={String(settings?.checkTimeoutSeconds ?? '')}
            {...form.text('checkTimeoutSeconds')}
          />
        </Field>
      </FieldRow>
    </>
  );
}
