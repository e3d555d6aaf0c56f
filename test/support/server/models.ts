import type { ServerResponse } from 'node:http';
import { type Refusal, refuseRequest, sendJson } from './faults';

export interface Catalogue {
  /** The only ids that exist. Without it any id does, and the list has two. */
  models?: string[];
  contextWindow: number;
  maxOutput: number;
}

const LISTED = ['claude-opus-5-6', 'claude-sonnet-5-6'];

export function unknownModel({ models }: Catalogue, id: string): Refusal | undefined {
  return models?.includes(id) === false ? [404, 'not_found_error', `model: ${id}`] : undefined;
}

function infoOf({ contextWindow, maxOutput }: Catalogue, id: string): object {
  return {
    type: 'model',
    id,
    display_name: id,
    created_at: new Date(0).toISOString(),
    lifecycle: 'active',
    max_input_tokens: contextWindow,
    max_tokens: maxOutput,
    capabilities: { thinking: { supported: true, types: { adaptive: { supported: true } } } },
  };
}

/** `GET /v1/models`, or with an id `GET /v1/models/<id>`. */
export function serveModels(response: ServerResponse, catalogue: Catalogue, id?: string): void {
  if (id === undefined) {
    const ids = catalogue.models ?? LISTED;
    const data = ids.map((listed) => infoOf(catalogue, listed));
    sendJson(response, 200, { data, has_more: false, first_id: ids[0], last_id: ids.at(-1) });
    return;
  }
  const refusal = unknownModel(catalogue, id);
  if (refusal) refuseRequest(response, refusal);
  else sendJson(response, 200, infoOf(catalogue, id));
}
