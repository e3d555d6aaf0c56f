import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../../src/shared/errors';
import { type ScriptedFault, REFUSALS, refuseRequest } from './faults';
import { type MessagesOptions, MessagesRoute, type RecordedRequest } from './messages';
import { serveModels } from './models';
import type { ModelScript } from './script';

interface ServerOptions extends Partial<MessagesOptions> {
  script: ModelScript;
  /** The only key or token that is accepted. Without it, any is. */
  key?: string;
  /** False leaves `POST /v1/messages` as the only route. */
  modelsRoute?: boolean;
  port?: number;
}

interface ScriptedServer {
  url: string;
  /** Every valid request to `/v1/messages`, in the order of arrival. */
  requests: RecordedRequest[];
  /** The rules of the API that were broken, and what the script threw. */
  problems: string[];
  /** The next requests meet these faults, one each. */
  failNext: (...faults: ScriptedFault[]) => void;
  close: () => Promise<void>;
}

const DEFAULTS = {
  summary: 'A summary of the work so far.',
  pace: 0,
  retryAfter: 1,
  contextWindow: 200_000,
  maxOutput: 128_000,
};

/** A Messages API on loopback whose replies come from a script. */
export async function startScriptedServer(options: ServerOptions): Promise<ScriptedServer> {
  const settings = { ...DEFAULTS, ...options };
  const messages = new MessagesRoute(settings);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, headers, url = '' } = request;
    const [path = ''] = url.split('?');
    const body = await text(request);
    const isMessages = method === 'POST' && path === '/v1/messages';
    const models = method === 'GET' && /^\/v1\/models(?:\/(.+))?$/.exec(path);
    const key = headers['x-api-key'] ?? headers.authorization?.replace(/^Bearer /, '');

    if (!isMessages && (!models || options.modelsRoute === false)) {
      refuseRequest(response, [404, 'not_found_error', 'Not found']);
    } else if (!key || key !== (options.key ?? key)) {
      refuseRequest(response, REFUSALS.bad_key);
    } else if (!headers['anthropic-version']) {
      refuseRequest(response, [
        400,
        'invalid_request_error',
        'anthropic-version: header is required',
      ]);
    } else if (models) {
      serveModels(response, settings, models[1] && decodeURIComponent(models[1]));
    } else {
      await messages.serve(body, response);
    }
  }

  const server = createServer((request, response) => {
    route(request, response).catch((error: unknown) => {
      if (request.complete) messages.problems.push(messageOf(error));
      response.destroy();
    });
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: messages.requests,
    problems: messages.problems,
    failNext: (...faults) => void messages.comingFaults.push(...faults),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
