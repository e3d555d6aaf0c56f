import type Anthropic from '@anthropic-ai/sdk';
import type { Spender } from '../../engine';
import { RetryNotice } from '../../turn';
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
    const retrying = new RetryNotice(spender.report);
    try {
      return await client.send({
        ...request,
        onStart: () => {
          retrying.clear();
          spender.report({ type: 'answered' });
        },
        onRetry: (retry) => {
          retrying.show(retry.reason, retry.at);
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
      retrying.clear();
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
