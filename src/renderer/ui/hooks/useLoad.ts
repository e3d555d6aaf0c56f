import { useCallback, useEffect, useState } from 'react';
import type { CommandName, InputOf, OutputOf } from '../../../shared/contract';
import { failedWith, messageOf } from '../../../shared/errors';
import { callOn } from '../../state/bridge';
import { onOnline, useHost } from '../../state/hosts';

interface Loaded<T> {
  data?: T;
  error?: string;
  loading: boolean;
  /** Asks again. The old answer stays until the new one is in. */
  reload: () => void;
}

/**
 * The answer to a command, asked again when its input changes or its host is back. With no input,
 * nothing is asked.
 */
export function useLoad<Name extends CommandName>(
  name: Name,
  input: InputOf<Name> | undefined,
): Loaded<OutputOf<Name>> {
  const host = useHost();
  const key = input && JSON.stringify([host, input]);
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
    const [on, asked] = JSON.parse(key) as [string, InputOf<Name>];
    callOn(on, name, asked).then(
      (data) => isWanted && setAnswer({ key, round, data }),
      (error: unknown) =>
        isWanted &&
        setAnswer((last) =>
          failedWith(error, 'offline') && last?.key === key && last.data !== undefined
            ? { ...last, round }
            : { key, round, error: messageOf(error) },
        ),
    );
    return () => {
      isWanted = false;
    };
  }, [name, key, round]);

  const reload = useCallback(() => setRound((last) => last + 1), []);
  useEffect(() => onOnline(host, reload), [host, reload]);

  const current = answer?.key === key ? answer : undefined;
  return {
    data: current?.data,
    error: current?.error,
    loading: key !== undefined && current?.round !== round,
    reload,
  };
}
