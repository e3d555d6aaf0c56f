import type { ServerResponse } from 'node:http';
import { describeIssues, messageOf } from '../../../src/shared/errors';
import { type Body, bodySchema } from './body';
import { type InputUsage, PromptCache } from './cache';
import {
  failEarly,
  type ScriptedFault,
  isStreamFault,
  type Refusal,
  refuseRequest,
  sendJson,
} from './faults';
import { type Catalogue, unknownModel } from './models';
import { EMPTY_PREFIX, type Prefix, prefixesOf } from './prompt';
import { compose, type Composed, messageBody, ReplyStream } from './reply';
import { brokenRule } from './rules';
import { play, type ModelScript } from './script';
import { type ScriptedTurn, scriptedTurnOf } from './turn';

export interface MessagesOptions extends Catalogue {
  script: ModelScript;
  /** Answers the requests for a summary, which `script` never sees. */
  summary: ModelScript;
  /** Milliseconds between two pieces of a reply. */
  pace: number;
  /** Asked for each valid request. */
  fault?: (turn: ScriptedTurn) => ScriptedFault | undefined;
  /** Seconds, sent with a `rate_limit`. */
  retryAfter: number;
}

export interface RecordedRequest extends ScriptedTurn {
  at: number;
  fault?: ScriptedFault;
  /** Absent if the request was refused, and so not billed. */
  usage?: InputUsage;
}

const invalid = (message: string): Refusal => [400, 'invalid_request_error', message];

function parse(json: string): Body | string {
  try {
    const parsed = bodySchema.safeParse(
      JSON.parse(json, (_key, value: unknown) => {
        if (typeof value === 'string' && /\p{Cs}/u.test(value)) throw new Error('lone surrogate');
        return value;
      }),
    );
    return parsed.success ? parsed.data : describeIssues(parsed.error);
  } catch (error) {
    return `The request body is not valid JSON: ${messageOf(error)}`;
  }
}

/** `POST /v1/messages`. */
export class MessagesRoute {
  readonly requests: RecordedRequest[] = [];
  readonly problems: string[] = [];
  readonly comingFaults: ScriptedFault[] = [];
  readonly #cache = new PromptCache();

  constructor(private readonly options: MessagesOptions) {}

  async serve(json: string, response: ServerResponse): Promise<void> {
    const body = parse(json);
    if (typeof body === 'string') {
      this.#reject(response, body);
      return;
    }
    const prefixes = prefixesOf(body);
    const problem = brokenRule(body, prefixes) ?? this.#checkOutputLimit(body);
    if (problem !== undefined) {
      this.#reject(response, problem);
      return;
    }

    const request: RecordedRequest = { ...scriptedTurnOf(body), at: Date.now() };
    this.requests.push(request);
    const prompt = prefixes.at(-1) ?? EMPTY_PREFIX;
    const refusal = unknownModel(this.options, body.model) ?? this.#checkLength(prompt);
    if (refusal) {
      refuseRequest(response, refusal);
      return;
    }

    const fault = this.comingFaults.shift() ?? this.options.fault?.(request);
    request.fault = fault;
    if (fault && !isStreamFault(fault)) {
      failEarly(response, fault, this.options.retryAfter);
      return;
    }

    const usage = this.#cache.use(body, prefixes);
    request.usage = usage;
    if (!body.stream) {
      const reply = await this.#reply(request, prompt);
      if (typeof reply === 'string') {
        refuseRequest(response, invalid(reply));
        return;
      }
      sendJson(response, 200, messageBody(body.model, usage, reply));
      return;
    }
    const stream = new ReplyStream(response, messageBody(body.model, usage));
    const reply = await this.#reply(request, prompt);
    if (typeof reply === 'string') stream.fail('invalid_request_error', reply);
    else await stream.finish(reply, this.options.pace, fault);
  }

  /** The script's reply, or why it has none. */
  async #reply(turn: ScriptedTurn, prompt: Prefix): Promise<Composed | string> {
    const { script, summary } = this.options;
    try {
      return compose(await play(turn.compaction ? summary : script, turn), prompt);
    } catch (error) {
      const problem = `The script for "${turn.member}" threw: ${messageOf(error)}`;
      this.problems.push(problem);
      return problem;
    }
  }

  #reject(response: ServerResponse, problem: string): void {
    this.problems.push(problem);
    refuseRequest(response, invalid(problem));
  }

  #checkOutputLimit({ max_tokens }: Body): string | undefined {
    const { maxOutput } = this.options;
    return max_tokens > maxOutput
      ? `max_tokens: ${max_tokens} > ${maxOutput}, which is the maximum allowed number of output tokens.`
      : undefined;
  }

  #checkLength({ tokens }: Prefix): Refusal | undefined {
    const { contextWindow } = this.options;
    return tokens > contextWindow
      ? invalid(`prompt is too long: ${tokens} tokens > ${contextWindow} maximum`)
      : undefined;
  }
}
