import ELK from 'elkjs/lib/elk-api';
import ElkWorker from 'elkjs/lib/elk-worker.min.js?worker';
import { arrangeWith, type Arrangement } from './elk-graph';
import type { Shape } from './shape';

let elk: ReturnType<typeof startElk> | undefined;

/** Starting the worker takes a core for a while, so the first guess is drawn before that. */
async function startElk(): Promise<InstanceType<typeof ELK>> {
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 100 }));
  return new ELK({ algorithms: ['layered'], workerFactory: () => new ElkWorker() });
}

/** Lays the graph out in a worker, which starts with the first call. */
export async function arrange(shape: Shape): Promise<Arrangement> {
  elk ??= startElk();
  return arrangeWith(await elk, shape);
}
