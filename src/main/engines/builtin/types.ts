import type Anthropic from '@anthropic-ai/sdk';
import type { Delta } from '../../../shared/agent/log';
import type { Effort } from '../../../shared/agent/models';
import type { Purpose, Tokens } from '../../../shared/agent/usage';
import type { Seat } from '../engine';
import type { Proxies } from '../../lib/network/proxy';
import type { Tool } from '../tools/tool';

export interface ModelRequest {
  purpose: Purpose;
  params: Omit<Anthropic.MessageCreateParamsNonStreaming, 'stream'>;
  signal: AbortSignal;
  onDelta?: (delta: Delta) => void;
  /** The API has accepted an attempt, and its reply begins. */
  onStart?: () => void;
  /** Before each wait for another attempt. */
  onRetry?: (retry: { at: number; attempt: number; reason: string }) => void;
  /** After that wait. The next attempt is held until it resolves. */
  beforeRetry?: () => Promise<void>;
  /** For every attempt that is billed, also one that was cut off. */
  onUsage?: (tokens: Tokens) => void;
}

export interface ModelLimits {
  contextWindow: number;
  maxOutput: number;
  /** The API says that the model can decide for itself when to think. */
  adaptiveThinking?: boolean;
  /** The levels that it takes, if the API says. */
  efforts?: Effort[];
}

export interface Model {
  /** Retries passing faults itself, and throws a `ModelError` for the rest. */
  send: (request: ModelRequest) => Promise<Anthropic.Message>;
  limits: (model: string) => Promise<ModelLimits>;
  /** Takes the key out of text that is about to be stored or shown. */
  redact: (text: string) => string;
}

/** How to reach the API. */
export interface Credentials {
  apiKey?: string;
  authToken?: string;
  baseUrl?: string;
  /** For a key that belongs to no one workspace. */
  workspaceId?: string;
  /** How long this server may be silent before a request counts as stalled. */
  stallSeconds?: number;
  proxies?: Proxies;
}

export interface AgentOptions extends Pick<
  Seat,
  'log' | 'mail' | 'permit' | 'briefing' | 'compactAt' | 'waitsLong'
> {
  settings: () => ReturnType<Seat['settings']> & { model: string };
  model: Model;
  /** From the part that most agents share to the least; each is a stable cache prefix. */
  system: string[];
  tools: Tool[];
  /** A folder that its `read` tool can reach, for the whole of any output that is cut. */
  outputDir?: string;
  onDelta: (delta: Delta) => void;
}
