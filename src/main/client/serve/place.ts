import { join } from 'node:path';
import { homeRoot } from '../../lib/home-root';
import { ProcessLock } from '../../store/locks/process-lock';
import { socketsDirIn } from '../../store/sockets';

interface ServerPlace {
  root: string;
  /** Its holder is the home's one server. */
  lock: ProcessLock;
  socket: string;
  /** What a detached server prints. */
  log: string;
}

export function serverPlace(env: NodeJS.ProcessEnv): ServerPlace {
  const root = homeRoot(env);
  return {
    root,
    lock: new ProcessLock(join(root, '.locks', 'serve')),
    socket: join(socketsDirIn(root), 'serve'),
    log: join(root, 'serve.log'),
  };
}
