import type { ComponentType, ReactNode } from 'react';
import { useEffect } from 'react';
import { create } from 'zustand';
import { attempt } from './overlays/toast';

export type Deferred<Props> = ComponentType<Props> & { preload: () => void };

/**
 * A component whose code is loaded on first use. `React.lazy` would do, but Suspense holds back
 * what it has loaded for 300 ms, which is far longer than reading a local file takes.
 */
export function deferred<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): Deferred<Props> {
  const useCode = create<{ Loaded?: ComponentType<Props> }>(() => ({}));
  const preload = (): void => attempt(load().then((Loaded) => useCode.setState({ Loaded })));

  function Component(props: Props): ReactNode {
    const { Loaded } = useCode();
    useEffect(preload, []);
    return Loaded && <Loaded {...props} />;
  }
  return Object.assign(Component, { preload });
}
