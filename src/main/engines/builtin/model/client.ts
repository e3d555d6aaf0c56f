import Anthropic from '@anthropic-ai/sdk';
import { setTimeout as sleep } from 'node:timers/promises';
import { effortSchema } from '../../../../shared/agent/models';
import { watchForSleep } from '../../../lib/awake-time';
import { fetchFor } from '../../../lib/network/proxy';
import type { Credentials, Model, ModelLimits, ModelRequest } from '../types';
import { identityHeaders, requireKey, requireUrl } from './credentials';
import { diagnose, outputLimitIn, systemCodeOf } from './diagnose';
import { ModelError } from './errors';
import { Limiter } from './limiter';
import { checkTheRoute, isOutage, RetryPolicy } from './retry-policy';
import { knownSizes } from './prices';
import { fetchWithin } from './redirects';
import { withSizeLimit } from './size-limit';
import { streamReply } from './stream';

const STALL_SECONDS = 60;
/** Node's `fetch` gives up on its own after this. */
const LONGEST_STALL_MS = 300_000;
/**
 * The API may send any number of pings, and holds a call's input back until a whole value is written.
 * So a healthy reply can be all pings for as long as the longest one takes to write.
 */
const ONLY_PINGS_MS = 20 * 60_000;
const LOOKUP_MS = 5000;
/** How long a first request waits to learn the model's limits. */
const LOOKUP_WAIT_MS = 1000;
/** One fault must not leave a whole run with a guessed window and no thinking. */
const LOOKUP_AGAIN_MS = 5 * 60_000;
/** Every current Claude model has at least these. */
const USUAL_LIMITS = { contextWindow: 200_000, maxOutput: 32_000 };
/** A shorter key is a placeholder for a local server, and may well be an ordinary word. */
const SHORTEST_SECRET = 12;

interface Connection {
  sdk: Anthropic;
  url: string;
  stallMs: number;
  hasProxy: boolean;
}

/** The Messages API, for one team. Credentials are read for every attempt, so a fix counts at once. */
export class ModelClient implements Model {
  readonly #limiter = new Limiter();
  readonly #limits = new Map<string, { limits: Promise<ModelLimits>; until: number }>();
  readonly #secrets = new Set<string>();
  /** The base URLs that have answered, if only with an error. */
  readonly #answered = new Set<string>();
  /** By model: a gateway's limit on `max_tokens`, which it told only by refusing more. */
  readonly #outputLimits = new Map<string, number>();

  /** `hasReplied`: a model has replied to this team, so a lost network is waited for. */
  constructor(
    private readonly credentials: () => Promise<Credentials>,
    private readonly hasReplied: () => boolean = () => false,
  ) {}

  async send(request: ModelRequest): Promise<Anthropic.Message> {
    const { signal, onRetry } = request;
    const retryPolicy = new RetryPolicy();
    for (;;) {
      const pause = this.#limiter.pause;
      if (pause) onRetry?.({ at: pause.until, attempt: retryPolicy.attempt, reason: pause.reason });
      const outcome = await this.#attempt(request, retryPolicy);
      if ('message' in outcome) return outcome.message;
      const { wait, reason } = outcome;
      onRetry?.({ at: Date.now() + wait, attempt: retryPolicy.attempt, reason });
      await sleep(wait, undefined, { signal }).catch(() => signal.throwIfAborted());
      await request.beforeRetry?.();
    }
  }

  /** From the API if it says so in time; else from the price list, or what is usual. */
  limits(model: string): Promise<ModelLimits> {
    const known = this.#limits.get(model);
    if (known && Date.now() < known.until) return known.limits;
    const { contextWindow = USUAL_LIMITS.contextWindow, maxOutput = USUAL_LIMITS.maxOutput } =
      knownSizes(model);
    const assumed = { contextWindow, maxOutput };
    const told = this.#askLimits(model, assumed).then(
      (limits) => {
        this.#limits.set(model, { limits: told, until: Infinity });
        return limits;
      },
      () => assumed,
    );
    const limits = Promise.race([told, sleep(LOOKUP_WAIT_MS, assumed, { ref: false })]);
    this.#limits.set(model, { limits, until: Date.now() + LOOKUP_AGAIN_MS });
    return limits;
  }

  /** The models that the API offers, newest first. */
  async list(): Promise<{ id: string; name: string }[]> {
    const { sdk, url, hasProxy } = await this.#connect();
    const models = [];
    try {
      for await (const { id, display_name } of sdk.models.list({ limit: 1000 })) {
        models.push({ id, name: display_name || id });
      }
      return models;
    } catch (error) {
      const fault = diagnose(error, { url, redact: this.redact });
      if (fault instanceof ModelError) throw fault;
      throw new ModelError(this.#answered.has(url) ? 'unavailable' : 'unreachable', {
        problem: `Cannot get the list of models from ${url} (${fault.reason})`,
        fix: checkTheRoute(hasProxy),
      });
    }
  }

  readonly redact = (text: string): string =>
    [...this.#secrets].reduce((rest, secret) => rest.replaceAll(secret, '[API key]'), text);

  async #attempt(
    request: ModelRequest,
    retryPolicy: RetryPolicy,
  ): Promise<{ message: Anthropic.Message } | { wait: number; reason: string }> {
    const { sdk, url, stallMs, hasProxy } = await this.#connect();
    await this.#limiter.enter(request.signal);
    const { model, max_tokens: wanted } = request.params;
    const maxTokens = Math.min(wanted, this.#outputLimits.get(model) ?? Infinity);
    const sent = { ...request, params: { ...request.params, max_tokens: maxTokens } };
    const startedAt = performance.now();
    const hasSlept = watchForSleep();
    let message: Anthropic.Message | undefined;
    try {
      const silenceMs = Math.min(LONGEST_STALL_MS, stallMs * retryPolicy.stallFactor);
      message = await streamReply(sdk, sent, { silenceMs, onlyPingsMs: ONLY_PINGS_MS });
      return { message };
    } catch (error) {
      request.signal.throwIfAborted();
      const outputLimit = outputLimitIn(error, maxTokens, USUAL_LIMITS.maxOutput);
      if (outputLimit) {
        this.#outputLimits.set(model, outputLimit);
        return { wait: 0, reason: `the server allows replies of ${outputLimit} tokens` };
      }
      const fault = diagnose(error, { url, model, redact: this.redact });
      if (fault instanceof ModelError) throw fault;
      const hasAnswered = this.#answered.has(url);
      const server = { url, hasProxy, hasAnswered, hasReplied: this.hasReplied() };
      const attempt = { ms: performance.now() - startedAt, slept: hasSlept() };
      const wait = retryPolicy.after(fault, server, attempt);
      if (wait instanceof ModelError) throw wait;
      if (fault.kind === 'throttled') {
        this.#limiter.throttle(Date.now() + (fault.retryAfterMs ?? 0), fault.reason);
      }
      const reason = isOutage(fault, server, attempt)
        ? `waiting for the network to reach ${new URL(url).host} (${fault.reason})`
        : fault.reason;
      return { wait, reason };
    } finally {
      hasSlept();
      this.#limiter.leave(message !== undefined);
    }
  }

  async #askLimits(model: string, assumed: ModelLimits): Promise<ModelLimits> {
    const { sdk } = await this.#connect();
    const info = await sdk.models.retrieve(model);
    // A gateway may leave out any of these, whatever the SDK's types say.
    const { thinking, effort }: Partial<Anthropic.ModelCapabilities> = info.capabilities ?? {};
    return {
      contextWindow: info.max_input_tokens || assumed.contextWindow,
      maxOutput: info.max_tokens || assumed.maxOutput,
      adaptiveThinking: thinking?.types.adaptive.supported,
      efforts: effort && effortSchema.options.filter((level) => effort[level]?.supported),
    };
  }

  async #connect(): Promise<Connection> {
    const credentials = await this.credentials();
    const key = requireKey(credentials);
    const url = requireUrl(credentials);
    if (key.length >= SHORTEST_SECRET) this.#secrets.add(key);
    const send = await fetchFor(new URL(url), credentials.proxies);
    // Given a key and an address, the SDK looks for no others in the environment or in profiles.
    const sdk = new Anthropic({
      ...(credentials.authToken ? { authToken: key } : { apiKey: key }),
      baseURL: url,
      // As a list, they replace those of ANTHROPIC_CUSTOM_HEADERS whatever their case.
      defaultHeaders: Object.entries(identityHeaders(credentials)),
      maxRetries: 0,
      timeout: LOOKUP_MS,
      logLevel: 'off',
      openTelemetry: false,
      fetch: async (input, init) => {
        const target = new URL(input instanceof Request ? input.url : input);
        const response = await fetchWithin(send, target, init).catch((error: unknown) => {
          if (init?.signal?.aborted || error instanceof ModelError) throw error;
          // The SDK reads an error's words, and would take a connection that timed out for a stall.
          throw Object.assign(new Error('No connection.'), { code: systemCodeOf(error) });
        });
        this.#answered.add(url);
        return withSizeLimit(response, url);
      },
    });
    const stallMs = Math.ceil((credentials.stallSeconds ?? STALL_SECONDS) * 1000);
    return { sdk, url, stallMs, hasProxy: send !== fetch };
  }
}
