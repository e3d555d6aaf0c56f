import type Anthropic from '@anthropic-ai/sdk';
import type { Spender } from '../../engine';
import { isForAnHour } from '../request';
import type { Model, ModelRequest } from '../types';
import { isModelError } from './errors';

/** The model for one member: it asks before each request, and reports what comes of it. */
export function metered(client: Model, spender: Spender, mask: (text: string) => string): Model {
  async function attempt(request: ModelRequest): Promise<Anthropic.Message> {
    const { purpose, params, signal } = request;
    const { model } = params;
    const { contextWindow } = await client.limits(model);
    const cachesForAnHour = isForAnHour(params) || undefined;
    let retrying = new AbortController();
    try {
      return await client.send({
        ...request,
        onStart: () => {
          retrying.abort();
          spender.report({ type: 'answered' });
        },
        onRetry: (retry) => {
          const last = retrying;
          retrying = new AbortController();
          const { reason, at } = retry;
          spender.report({ type: 'retrying', reason, at, over: retrying.signal });
          last.abort();
          request.onRetry?.(retry);
        },
        beforeRetry: () => spender.maySpend(signal, { isRetry: true }),
        onUsage: (tokens) =>
          spender.report({
            type: 'usage',
            model,
            purpose,
            tokens: { ...tokens, cachesForAnHour },
            contextWindow,
          }),
      });
    } finally {
      retrying.abort();
    }
  }

  return {
    limits: (model) => client.limits(model),
    redact: (text) => mask(client.redact(text)),
    async send(request) {
      for (;;) {
        await spender.maySpend(request.signal);
        try {
          return await attempt(request);
        } catch (error) {
          if (!isModelError(error, 'auth') && !isModelError(error, 'credit')) throw error;
          spender.report({ type: 'refused', error });
        }
      }
    },
  };
}
