import { useState } from 'react';

type KeysOf<Values, Type> = {
  [Key in keyof Values]: Values[Key] extends Type ? Key : never;
}[keyof Values];

export interface Form<Values> {
  values: Values;
  set: (change: Partial<Values>) => void;
  /** The props of an `Input`, a `TextArea` or a `Select`. */
  text: (key: KeysOf<Values, string>) => {
    value: string;
    onChange: (event: { target: { value: string } }) => void;
  };
  /** The props of a `Checkbox`. */
  flag: (key: KeysOf<Values, boolean>) => {
    checked: boolean;
    onChange: (checked: boolean) => void;
  };
}

/** What the user has typed. Later changes of `initial` never overwrite it. */
export function useForm<Values extends object>(initial: Values | (() => Values)): Form<Values> {
  const [values, setValues] = useState(initial);
  const put = (change: object): void => setValues((before) => ({ ...before, ...change }));
  return {
    values,
    set: put,
    text: (key) => ({
      value: String(values[key]),
      onChange: ({ target }) => put({ [key]: target.value }),
    }),
    flag: (key) => ({
      checked: values[key] === true,
      onChange: (checked) => put({ [key]: checked }),
    }),
  };
}

/** An empty field means "not set". */
export function optionalText(text: string): string | undefined {
  return text.trim() === '' ? undefined : text.trim();
}

export function optionalNumber(text: string): number | undefined {
  return text.trim() === '' ? undefined : Number(text);
}
