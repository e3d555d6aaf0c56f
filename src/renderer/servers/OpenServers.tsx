import { ExternalLink } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect } from 'react';
import { callApi } from '../state/bridge';
import { Button } from '../ui/controls/Button';
import { attempt } from '../ui/overlays/toast';
import { useLoad } from '../ui/hooks/useLoad';

/** Nothing announces that a program has started to listen. */
const LOOK_MS = 1500;
const MAX_SHOWN = 4;

interface OpenServersProps extends Pick<ComponentProps<typeof Button>, 'variant' | 'className'> {
  team: string;
  /** Without one, those of Try it. */
  member?: string;
}

/** A button for each server that is listening, which opens it in the browser. */
export function OpenServers({ team, member, ...look }: OpenServersProps): ReactNode {
  const { data: ports = [], loading, reload } = useLoad('server.list', { team, member });
  useEffect(() => {
    if (loading) return;
    const timer = setTimeout(reload, LOOK_MS);
    return () => clearTimeout(timer);
  }, [loading, reload]);

  const open = async (port: number): Promise<void> =>
    callApi('desktop.openLink', await callApi('server.open', { team, member, port }));
  return ports.slice(0, MAX_SHOWN).map((port) => (
    <Button
      key={port}
      size="small"
      icon={ExternalLink}
      title={`Open the server on port ${port} in your browser`}
      onClick={() => attempt(open(port))}
      {...look}
    >
      Open :{port}
    </Button>
  ));
}
