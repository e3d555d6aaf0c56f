import type { ReactNode } from 'react';
import { BUILTIN } from '../../shared/agent/engines';
import { teammateNameSchema } from '../../shared/names';
import { projectPath, type TeamView } from '../../shared/views';
import { callApi } from '../state/bridge';
import { Dialog } from '../ui/overlays/Dialog';
import { Checkbox, Field, FieldRow, Input, TextArea } from '../ui/controls/Field';
import { optionalText, useForm } from '../ui/hooks/useForm';
import { useLoad } from '../ui/hooks/useLoad';
import { ChoiceInput } from './fields/ChoiceInput';
import { EngineField, useEngines } from './fields/EngineFields';
import { ModelInput } from './fields/ModelInput';
import { proposeName } from './naming';

export function AddTeammate({ team, onClose }: { team: TeamView; onClose: () => void }): ReactNode {
  const form = useForm({
    name: '',
    role: '',
    prompt: '',
    engine: team.options?.teammateEngine ?? team.options?.engine ?? BUILTIN,
    model: '',
    planRequired: false,
    readOnly: false,
  });
  const models = useLoad('models.list', {});
  const engines = useEngines();
  const repo = projectPath(team);
  const roles =
    useLoad('repo.inspect', repo === undefined ? undefined : { repo }).data?.roles ?? [];

  const role = optionalText(form.values.role) ?? 'developer';
  const taken = [...team.members, ...team.formerMembers].map((member) => member.name);
  const proposedName = proposeName(role, taken);
  const name = optionalText(form.values.name) ?? proposedName;
  const model = optionalText(form.values.model);
  const add = (): Promise<void> =>
    callApi('member.add', { ...form.values, team: team.id, name, role, model });

  return (
    <Dialog
      title="Add a teammate"
      description="It gets a worktree of its own, and takes the next task that is ready."
      size="medium"
      submit={{ label: 'Add teammate', run: add }}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Name" error={teammateNameSchema.safeParse(name).error?.issues[0]?.message}>
          <Input placeholder={proposedName} {...form.text('name')} />
        </Field>
        <Field label="Role" hint={roles.find((known) => known.name === role)?.description}>
          <ChoiceInput
            placeholder="developer"
            maxLength={200}
            listLabel="List what .claude/agents defines"
            choices={roles.map((known) => ({ value: known.name }))}
            whyNone="No roles are defined in .claude/agents. Type any."
            {...form.text('role')}
          />
        </Field>
      </FieldRow>
      <Field
        label="Instructions"
        hint="Optional. With them it starts at once; without, it waits for a task."
      >
        <TextArea {...form.text('prompt')} />
      </Field>
      <FieldRow>
        <EngineField label="Engine" engines={engines} {...form.text('engine')} />
        <Field label="Model">
          <ModelInput
            models={models}
            engine={form.values.engine}
            placeholder="The default"
            {...form.text('model')}
          />
        </Field>
      </FieldRow>
      <FieldRow>
        <Checkbox
          label="Plans first"
          hint="Each task needs an approved plan."
          {...form.flag('planRequired')}
        />
        <Checkbox
          label="Read-only"
          hint="It reviews, and changes nothing."
          {...form.flag('readOnly')}
        />
      </FieldRow>
    </Dialog>
  );
}
