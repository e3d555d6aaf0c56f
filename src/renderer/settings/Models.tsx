import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { resolveModel } from '../../shared/agent/models';
import { EngineField, useEngines } from '../teams/fields/EngineFields';
import { EffortField } from '../teams/fields/ModelFields';
import { ModelInput } from '../teams/fields/ModelInput';
import { Button, IconButton } from '../ui/controls/Button';
import { Field, FieldRow, Input } from '../ui/controls/Field';
import { useLoad } from '../ui/hooks/useLoad';
import type { SectionProps } from './sections';
import styles from './Settings.module.css';
import type { PriceRow } from './values';

const COLUMNS: [keyof PriceRow, string][] = [
  ['model', 'Model id'],
  ['input', 'Input'],
  ['output', 'Output'],
  ['cacheRead', 'Cache read'],
  ['cacheWrite', 'Cache write'],
];

function PriceTable({
  rows,
  onChange,
}: {
  rows: PriceRow[];
  onChange: (rows: PriceRow[]) => void;
}): ReactNode {
  return (
    <table className={styles.prices}>
      <thead>
        <tr>
          {COLUMNS.map(([key, title]) => (
            <th key={key}>{title}</th>
          ))}
          <td />
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {COLUMNS.map(([key, title]) => (
              <td key={key}>
                <Input
                  aria-label={title}
                  required
                  {...(key !== 'model' && { type: 'number', min: 0, step: 'any' })}
                  value={row[key]}
                  onChange={(event) =>
                    onChange(rows.with(index, { ...row, [key]: event.target.value }))
                  }
                />
              </td>
            ))}
            <td>
              <IconButton
                icon={X}
                label="Remove this price"
                onClick={() => onChange(rows.toSpliced(index, 1))}
              />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Models({ form }: SectionProps): ReactNode {
  const models = useLoad('models.list', {});
  const engines = useEngines();
  const { values } = form;
  const { prices } = values;

  function addPrice(): void {
    const hasRow = (id: string): boolean => prices.some(({ model }) => resolveModel(model) === id);
    const listed = models.data ?? [];
    const isPriced = (id: string): boolean => listed.some((it) => it.id === id && it.priced);
    const chosen = [values.model, values.teammateModel].flatMap((name) => resolveModel(name) ?? []);
    const candidates = [...chosen, ...listed.map(({ id }) => id)];
    const model = candidates.find((id) => !isPriced(id) && !hasRow(id)) ?? '';
    form.set({
      prices: [...prices, { model, input: '', output: '', cacheRead: '', cacheWrite: '' }],
    });
  }

  return (
    <>
      <FieldRow>
        <EngineField
          label="Engine"
          hint="For a new team’s lead, and by default for all."
          unset="Automatic"
          engines={engines}
          {...form.text('engine')}
        />
        <EngineField
          label="Teammates’ engine"
          unset="The same"
          engines={engines}
          {...form.text('teammateEngine')}
        />
      </FieldRow>
      <FieldRow>
        <Field label="Model" hint="The built-in engine’s.">
          <ModelInput models={models} {...form.text('model')} />
        </Field>
        <Field label="Teammates’ model">
          <ModelInput models={models} placeholder="The same" {...form.text('teammateModel')} />
        </Field>
      </FieldRow>
      <FieldRow>
        <EffortField label="Effort" unset="The model’s default" {...form.text('effort')} />
        <EffortField label="Teammates’ effort" unset="The same" {...form.text('teammateEffort')} />
      </FieldRow>
      <div>
        <h3>Prices</h3>
        <p className="muted">
          US dollars for a million tokens. Kumiki never guesses a price: a model that it does not
          know shows no cost until you add one, and its team asks after every 1,000 calls.
        </p>
      </div>
      {prices.length > 0 && (
        <PriceTable rows={prices} onChange={(rows) => form.set({ prices: rows })} />
      )}
      <div>
        <Button icon={Plus} onClick={addPrice}>
          Add a price
        </Button>
      </div>
    </>
  );
}
