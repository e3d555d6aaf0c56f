/** All that a team knows of what runs its members, and all that an engine knows of the team. */
import type { z } from 'zod';
import type { Delta } from '../../shared/agent/log';
import type { Effort } from '../../shared/agent/models';
import type { Mode } from '../../shared/team';
import type { ToolCall, ToolOutput } from '../../shared/agent/tool-call';
import type { Purpose, Tokens } from '../../shared/agent/usage';
import type { CommandRunner } from '../exec/command-runner';
import type { AskModel } from '../exec/hooks/run';
import type { TeamSandbox, TeamSandboxOptions } from '../exec/team-sandbox';
import type { Action } from '../permissions/action';
import type { MemberLog } from '../store/member-log';

/** As the reason of an abort: the process is ending, and the next one goes on with the turn. */
export const QUIT = new Error('Kumiki is quitting.');

/** The team that an engine is started for. */
export interface EngineTeam extends Pick<
  TeamSandboxOptions,
  'home' | 'claudeHome' | 'env' | 'repo' | 'project' | 'grants' | 'onProblem'
> {
  team: string;
  sandbox: TeamSandbox;
  /** How the project's own programs, such as MCP servers, may be tried before any member works. */
  trial: {
    /** The user's own commit, so that nothing which an agent wrote runs. */
    commit: string;
    mode: Mode;
    setup?: string;
    teardown?: string;
  };
  /** A model has replied to this team, so a lost network is worth waiting for. */
  hasReplied: () => boolean;
}

/** Starts a team's engines by name, and in the end closes what they share. */
export interface EngineSource {
  start: (name: string) => Promise<Engine>;
  close: () => Promise<void>;
}

/** Runs those members of one team that are on it, for one run. */
export interface Engine {
  /** Throws if it could not run a member, as without a key. */
  requireReady: () => Promise<void>;
  /** Folders beside its worktree that a member may read, such as those of skills. */
  readable: string[];
  open: (seat: Seat) => Promise<Session>;
  /**
   * For a member's `prompt` and `agent` hooks, which also run while it has no session. Without it,
   * the built-in engine judges them.
   */
  hookModel?: (member: { runner: CommandRunner; model?: string; spender: Spender }) => AskModel;
  close: () => Promise<void>;
}

/** One member's conversation. */
export interface Session {
  /**
   * Works until the member has had its last word, which it records in the log as `said`. With no
   * new mail and no reply owed, it spends nothing. A turn that ends otherwise records a `halt`,
   * unless the reason was `QUIT`; calling it again then takes the turn up.
   */
  runTurn: (signal: AbortSignal) => Promise<TurnEnd>;
  close: () => Promise<void>;
}

export type TurnEnd =
  | { kind: 'done'; text: string }
  | { kind: 'interrupted' }
  | { kind: 'failed'; reason: string; error?: unknown };

/** A member's place in its team. */
export interface Seat extends Spender {
  name: string;
  /** Its worktree, and the sandbox for all that it runs. */
  runner: CommandRunner;
  /** What all teammates share, which is a stable cache prefix, and what is this member's own. */
  instructions: [shared: string, own: string];
  /** What the member must still know after a compaction. */
  briefing: () => string;
  /** As they are now. Without a model or an effort, the engine's own default. */
  settings: () => { model?: string; effort?: Effort };
  /** The tokens of history past which a summary costs less than to send it all again. */
  compactAt?: number;
  /** It often waits more than a few minutes between two requests. */
  waitsLong?: boolean;
  tools: TeamTool[];
  log: MemberLog;
  mail: MailDelivery;
  /** Asked before every call, a team tool's too. It may wait for the user. */
  permit: (call: PendingCall, signal: AbortSignal) => Promise<Permit>;
}

/** On whose account a model is asked. */
export interface Spender {
  /**
   * Asked before each request, and waits out a pause, a spent budget or a refused account.
   * `isRetry`: the request has been let through before, and a passing fault stopped it.
   */
  maySpend: (signal: AbortSignal, options?: { isRetry: boolean }) => Promise<void>;
  report: (event: EngineEvent) => void;
}

export type EngineEvent =
  /** Output on its way. */
  | { type: 'delta'; delta: Delta }
  /** A request was accepted, and its reply begins. */
  | { type: 'answered' }
  /** A request waits for another attempt, until `over` is aborted. */
  | { type: 'retrying'; reason: string; at: number; over: AbortSignal }
  /** The key or the account was refused. `maySpend` says when to try again. */
  | { type: 'refused'; error: Error }
  /**
   * An outside engine cannot go on for now. It keeps the turn open, and tries again once `maySpend`
   * lets it.
   */
  | ({ type: 'unavailable' } & Unavailability)
  /**
   * For every attempt that is billed, also one that was cut off. `cost` is what an outside engine
   * itself says that these tokens cost, in US dollars: never a running total, and never a guess.
   */
  | {
      type: 'usage';
      model: string;
      purpose: Purpose;
      tokens: Tokens;
      cost?: number;
      contextWindow?: number;
    }
  /** A call to one of the engine's own tools has ended, well or not. */
  | { type: 'worked'; mayHaveChangedFiles: boolean };

export interface Unavailability {
  why: 'signed-out' | 'plan-limit';
  /** In milliseconds since 1970. */
  resetsAt?: number;
}

export interface MailDelivery {
  /** Records new mail as `letter` lines. They count at once, and are stored beside the request. */
  take: (redact: (text: string) => Promise<string>) => Promise<void>;
  /** Waits until what was taken is stored and acknowledged. A turn ends only after this. */
  finish: () => Promise<void>;
}

export interface PendingCall extends ToolCall {
  /** It was permitted before a crash, and is being taken up. */
  resumed: boolean;
  /** What it would do with this input: a hook may give it another. */
  actionWith: (input: unknown) => Action;
}

export type Permit =
  | { allowed: false; reason: string }
  | {
      allowed: true;
      /** What to run it with. */
      input: unknown;
      /** To be told what it gave. The model gets `notes` too, and any `replacement` in its place. */
      after: (output: ToolOutput) => Promise<{ replacement?: string; notes: string }>;
    };

export interface CallContext extends ToolCall {
  signal: AbortSignal;
  onOutput: (text: string) => void;
  /**
   * The member has nothing left to say. Once this call's result is in its conversation, the engine
   * records `lastWord` as `said` and ends the turn with no further request, unless another call of
   * the reply failed or is still to run, or a hook changed or added to the result.
   * An engine that cannot stop there leaves this out.
   */
  endTurn?: (lastWord: string) => void;
}

/** One schema both tells the model what to send and checks what it sent. */
export interface TeamTool<Input extends z.ZodObject = z.ZodObject, Output = string> {
  name: string;
  description: string;
  input: Input;
  /** It changes nothing, so it may run beside other such calls. */
  readOnly: boolean;
  /** Running it again with the same `key` is harmless, so a crash need not interrupt it. */
  resumable?: boolean;
  /** Whatever it throws, the model gets as an error. It may take hours, and the turn waits. */
  run(input: z.output<Input>, call: CallContext): Promise<Output> | Output;
}

/** Types `run` by the schema. */
export const teamTool = <Input extends z.ZodObject>(tool: TeamTool<Input>): TeamTool => tool;
