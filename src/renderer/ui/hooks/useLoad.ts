import { useCallback, useEffect, useState } from 'react';
import type { CommandName, InputOf, OutputOf } from '../../../shared/contract';
import { messageOf } from '../../../shared/errors';
import { callApi } from '../../state/bridge';

interface Loaded<T> {
  data?: T;
  error?: string;
  loading: boolean;
  /** Asks again. The old answer stays until the new one is in. */
  reload: () => void;
}

/** The answer to a command, asked again when its input changes. With no input, nothing is asked. */
export function useLoad<Name extends CommandName>(
  name: Name,
  input: InputOf<Name> | undefined,
): Loaded<OutputOf<Name>> {
  const key = input && JSON.stringify(input);
  const [round, setRound] = useState(0);
  const [answer, setAnswer] = useState<{
    key: string;
    round: number;
    data?: OutputOf<Name>;
    error?: string;
  }>();

  useEffect(() => {
    if (key === undefined) return;
    let isWanted = true;
    void callApi(name, JSON.parse(key) as InputOf<Name>)
      .then(
        (data) => ({ data }),
        (error: unknown) => ({ error: messageOf(error) }),
      )
      .then((result) => {
        if (isWanted) setAnswer({ key, round, ...result });
      });
    return () => {
      isWanted = false;
    };
  }, [name, key, round]);

  const current = answer?.key === key ? answer : undefined;
  return {
    data: current?.data,
    error: current?.error,
    loading: key !== undefined && current?.round !== round,
    reload: useCallback(() => setRound((last) => last + 1), []),
  };
}
