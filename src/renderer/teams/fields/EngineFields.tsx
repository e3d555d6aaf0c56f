import type { ReactNode } from 'react';
import { BUILTIN, engineTitle, type FoundEngine } from '../../../shared/agent/engines';
import { budgetIn } from '../../../shared/agent/usage';
import { useMachine } from '../../state/app';
import { Button } from '../../ui/controls/Button';
import { Checkbox, Field, Select } from '../../ui/controls/Field';
import type { Form } from '../../ui/hooks/useForm';
import { useLoad } from '../../ui/hooks/useLoad';
import { Notice } from '../../ui/Notice';
import styles from '../forms.module.css';
import { enginesIn, type OptionValues } from '../options';

type Binding = ReturnType<Form<{ text: string }>['text']>;

/** The outside engines of the host that the component is about. */
export const useEngines = (): FoundEngine[] => useLoad('engine.list', {}).data ?? [];

const isInstalled = ({ path }: FoundEngine): boolean => path !== undefined;

interface EngineFieldProps extends Binding {
  label: string;
  engines: FoundEngine[];
  /** Names what counts while none is chosen. Without it, that is the built-in engine. */
  unset?: string;
  hint?: string;
}

export function EngineField({
  label,
  engines,
  unset,
  hint,
  ...select
}: EngineFieldProps): ReactNode {
  const value = select.value || (unset === undefined ? BUILTIN : '');
  return (
    <Field label={label} hint={hint}>
      <Select {...select} value={value}>
        {unset !== undefined && <option value="">{unset}</option>}
        <option value={BUILTIN}>{engineTitle(BUILTIN)}</option>
        {engines.map((engine) => (
          <option key={engine.name} value={engine.name} disabled={!isInstalled(engine)}>
            {isInstalled(engine) ? engine.title : `${engine.title} (not installed)`}
          </option>
        ))}
      </Select>
    </Field>
  );
}

interface TeamProps {
  form: Form<OptionValues>;
  engines: FoundEngine[];
}

/** With no agent installed there is nothing to choose. */
const hasChoice = ({ form, engines }: TeamProps): boolean =>
  engines.some(isInstalled) || enginesIn(form.values).all.some((name) => name !== BUILTIN);

export function TeamEngine({ form, engines }: TeamProps): ReactNode {
  if (!hasChoice({ form, engines })) return null;
  const { lead, teammates } = enginesIn(form.values);
  const hint =
    lead === teammates ? 'What members run on.' : `Teammates: ${engineTitle(teammates)}.`;
  return <EngineField label="Engine" hint={hint} engines={engines} {...form.text('engine')} />;
}

export function TeammateEngines({
  form,
  engines,
  hasLead,
}: TeamProps & { hasLead: boolean }): ReactNode {
  if (!hasChoice({ form, engines })) return null;
  const { allowedEngines: allowed } = form.values;
  const { lead, teammates } = enginesIn(form.values);
  const usable = [BUILTIN, ...engines.filter(isInstalled).map(({ name }) => name), ...allowed];
  const others = [...new Set(usable)].filter((name) => name !== lead && name !== teammates);
  const allow = (name: string, isAllowed: boolean): void =>
    form.set({
      allowedEngines: isAllowed ? [...allowed, name] : allowed.filter((one) => one !== name),
    });

  return (
    <>
      <EngineField
        label="Teammates’ engine"
        unset="The same"
        engines={engines}
        {...form.text('teammateEngine')}
      />
      {hasLead && others.length > 0 && (
        <div className={styles.allowed} role="group" aria-label="The lead may also choose">
          <span className="muted">The lead may also choose</span>
          {others.map((name) => (
            <Checkbox
              key={name}
              label={engineTitle(name)}
              checked={allowed.includes(name)}
              onChange={(isAllowed) => allow(name, isAllowed)}
            />
          ))}
        </div>
      )}
    </>
  );
}

export function UncountedNotice({ form, engines }: TeamProps): ReactNode {
  const { settings } = useMachine();
  const { all } = enginesIn(form.values);
  const uncounted = engines.find(({ name, reportsCost }) => all.includes(name) && !reportsCost);
  const hasBudget = (budgetIn(form.values.budget) ?? settings?.budget) !== 'none';
  if (!uncounted || !hasBudget) return null;
  return (
    <Notice
      actions={
        <Button size="small" onClick={() => form.set({ budget: 'none' })}>
          Use no budget
        </Button>
      }
    >
      {uncounted.title} reports no cost, so a budget cannot be enforced.
    </Notice>
  );
}
