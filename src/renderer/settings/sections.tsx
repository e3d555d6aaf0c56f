import { KeyRound, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMachine } from '../state/app';
import { useHost } from '../state/hosts';
import { ModeField } from '../teams/fields/ModeField';
import { BudgetField } from '../teams/fields/ModelFields';
import { Button } from '../ui/controls/Button';
import { Checkbox, Field, FieldRow, Input, Select, TextArea } from '../ui/controls/Field';
import { Notice } from '../ui/Notice';
import { attempt } from '../ui/overlays/toast';
import type { Form } from '../ui/hooks/useForm';
import { GrantFields } from './GrantFields';
import { describeKey, forgetKey } from './key';
import styles from './Settings.module.css';
import type { SettingsValues } from './values';

export interface SectionProps {
  form: Form<SettingsValues>;
  /** Given while there are changes that are not saved. */
  save?: () => Promise<void>;
}

export function AccountSection({ form }: SectionProps): ReactNode {
  const host = useHost();
  const source = useMachine().info?.key;
  const isEntered = source === 'keyring' || source === 'memory';
  const forget = (
    <Button size="small" onClick={() => attempt(forgetKey(host))}>
      Forget it
    </Button>
  );
  return (
    <>
      {source && (
        <Notice icon={KeyRound} actions={isEntered && forget}>
          {describeKey(host, source)}
        </Notice>
      )}
      <Field
        label={form.values.keyKind === 'apiKey' ? 'API key' : 'Token'}
        hint="It is never shown again, and no command or log sees it."
      >
        <Input
          type="password"
          placeholder={source === 'none' ? 'sk-ant-…' : 'Leave empty to keep the current one'}
          {...form.text('secret')}
        />
      </Field>
      <Field label="Gateway" hint="Any server that speaks the Messages API. The key is sent to it.">
        <Input
          type="url"
          placeholder="ANTHROPIC_BASE_URL, or else Anthropic’s API"
          {...form.text('baseUrl')}
        />
      </Field>
      <Field label="Workspace id" hint="Only for a key that belongs to no one workspace.">
        <Input
          mono
          placeholder="ANTHROPIC_WORKSPACE_ID, or else none"
          {...form.text('workspaceId')}
        />
      </Field>
      <FieldRow>
        <Field label="Send the new key as">
          <Select {...form.text('keyKind')}>
            <option value="apiKey">An ordinary key</option>
            <option value="authToken">A bearer token</option>
          </Select>
        </Field>
        <Field label="Seconds of silence before a retry">
          <Input type="number" min={1} max={300} placeholder="60" {...form.text('stallSeconds')} />
        </Field>
      </FieldRow>
    </>
  );
}

export function Teams({ form }: SectionProps): ReactNode {
  return (
    <>
      <p className="muted">Defaults for new teams. Each team’s own settings win.</p>
      <FieldRow>
        <ModeField {...form.text('mode')} />
        <Field label="Most teammates at once">
          <Input type="number" min={1} max={200} {...form.text('teammates')} />
        </Field>
      </FieldRow>
      <FieldRow>
        <Field label="Checks at once" hint="Use 1 if your checks cannot share a machine.">
          <Input type="number" min={1} max={64} {...form.text('parallelChecks')} />
        </Field>
        <Field label="Seconds a check may take">
          <Input type="number" min={1} {...form.text('checkTimeoutSeconds')} />
        </Field>
      </FieldRow>
      <FieldRow>
        <BudgetField placeholder="25" {...form.text('budget')} />
        <Field label="Seconds to answer a shutdown request" hint="After that it comes to you.">
          <Input type="number" min={1} {...form.text('shutdownDeadlineSeconds')} />
        </Field>
      </FieldRow>
      <Field label="Tokens of history before a summary" hint="Each request pays for all of it.">
        <Input type="number" min={20_000} {...form.text('compactAtTokens')} />
      </Field>
    </>
  );
}

const LISTS = [
  ['allow', 'Allow', 'One rule a line, as in Claude Code.', 'Bash(npm test:*)'],
  ['ask', 'Ask', 'Wins over Allow.', 'Bash(git push:*)'],
  ['deny', 'Deny', 'Wins over both.', 'Read(./.env)'],
] as const;

export function Permissions({ form }: SectionProps): ReactNode {
  const { info } = useMachine();
  const reason = info?.sandbox.available ? undefined : info?.sandbox.reason;
  return (
    <>
      <Checkbox
        label="Run commands in a sandbox"
        hint="They write only to their worktree, and reach only allowed domains. Without it, commands ask."
        {...form.flag('sandbox')}
      />
      {reason !== undefined && <Notice icon={ShieldOff}>{reason}</Notice>}
      <GrantFields value={form.values.grants} onChange={(grants) => form.set({ grants })} />
      <div className={styles.lists}>
        {LISTS.map(([key, label, hint, example]) => (
          <Field key={key} label={label} hint={hint}>
            <TextArea
              mono
              rows={4}
              placeholder={`None. For example: ${example}`}
              {...form.text(key)}
            />
          </Field>
        ))}
      </div>
    </>
  );
}

export function Window({ form }: SectionProps): ReactNode {
  return (
    <>
      <Field label="Theme">
        <Select {...form.text('theme')}>
          <option value="system">Follow the system</option>
          <option value="light">Light</option>
          <option value="dark">Dark</option>
        </Select>
      </Field>
      <Field label="Editor" hint="A command, such as code -n. The folder is added to its end.">
        <Input mono placeholder="The first that is installed" {...form.text('editor')} />
      </Field>
      <Field
        label="Terminal"
        hint='A command that is run in the folder. Write "$1" where it needs the path.'
      >
        <Input mono placeholder="The system’s" {...form.text('terminal')} />
      </Field>
    </>
  );
}
