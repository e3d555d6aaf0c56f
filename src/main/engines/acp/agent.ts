import { PassThrough, Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { version } from '../../../../package.json';
import type { Tokens } from '../../../shared/agent/usage';
import { KumikiError, messageOf } from '../../../shared/errors';
import { withTimeLimit } from '../../lib/awake-time';
import type { Seat, Unavailability } from '../engine';
import type { Program } from '../outside/program';
import { SERVER_NAME, type ToolServer } from '../outside/tool-server';
import { onGarbage } from './garbage';
import { OwnTools } from './own-tools';
import { type Launch, unavailableByStatus } from './profiles/profile';
import { MARKS } from './prompt';

/** For anything but a prompt. */
const ANSWER_MS = 120_000;
const AUTH_REQUIRED = -32_000;

const steeringSchema = z.object({ steering: z.object({ supported: z.literal(true) }) });

/** The stable protocol has no usage, but all that count tokens give them so. */
const count = z.number().default(0).catch(0);
const usageSchema = z.object({
  usage: z.object({
    inputTokens: count,
    outputTokens: count,
    cachedReadTokens: count,
    cachedWriteTokens: count,
    thoughtTokens: count,
  }),
});

export interface AcpAgentOptions {
  title: string;
  cwd: string;
  prompt: string;
  server: ToolServer;
  /** Not what a load replays. */
  onUpdate: (update: acp.SessionUpdate) => void;
}

/** One running program, with one conversation, over the Agent Client Protocol. */
export class AcpAgent {
  /** Empty until one is loaded or begun. */
  conversation = '';
  /** Its name for the model, if it says. */
  model: string | undefined;
  readonly #connection: acp.ClientConnection;
  #info: acp.InitializeResponse | undefined;
  #options: acp.SessionConfigOption[] = [];
  /** While it loads: the marks of the letters that it has replayed. */
  #replayed: Set<string> | undefined;

  constructor(
    private readonly program: Program,
    readonly launch: Launch,
    private readonly options: AcpAgentOptions,
  ) {
    const ownTools = new OwnTools(options.server.toolNames);
    // It never ends, so that a request fails with how the program ended, and not with a closed pipe.
    const output = program.stdout.pipe(new PassThrough(), { end: false });
    const input = new PassThrough();
    input.on('data', (chunk) => program.stdin.write(chunk));
    this.#connection = acp
      .client({ name: SERVER_NAME })
      .onNotification('session/update', ({ params }) => this.#hear(params.update, ownTools))
      .onRequest('session/request_permission', ({ params }) => ownTools.answer(params))
      .connect(
        acp.ndJsonStream(
          Writable.toWeb(input),
          Readable.toWeb(output) as ReadableStream<Uint8Array>,
        ),
      );
    onGarbage(program, options.title, (error) => void this.end(error));
    void program.ended.then((how) => this.#connection.close(new KumikiError('model', how)));
  }

  get hasEnded(): boolean {
    return this.#connection.signal.aborted;
  }

  get canLoad(): boolean {
    return this.#info?.agentCapabilities?.loadSession ?? false;
  }

  get takesImages(): boolean {
    return this.#info?.agentCapabilities?.promptCapabilities?.image ?? false;
  }

  /** Otherwise the system prompt must come before its first letters. */
  get hasPrompt(): boolean {
    return this.launch.has.includes('prompt') || this.#offers('systemPrompt');
  }

  async initialize(): Promise<void> {
    const { title } = this.options;
    // It is offered no files and no terminal.
    this.#info = await this.#ask('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: SERVER_NAME, title: 'Kumiki', version },
      clientCapabilities: {},
    });
    if (this.#info.protocolVersion !== acp.PROTOCOL_VERSION) {
      throw new KumikiError('refused', {
        problem: `${title} does not speak version ${acp.PROTOCOL_VERSION} of the Agent Client Protocol`,
        fix: 'update it, or choose another engine',
      });
    }
    if (!this.#info.agentCapabilities?.mcpCapabilities?.http) {
      throw new KumikiError('refused', {
        problem: `${title} takes no MCP server over HTTP, so it cannot have Kumiki's tools`,
        fix: 'choose another engine',
      });
    }
  }

  async begin(title: string): Promise<void> {
    const { sessionId, configOptions } = await this.#ask('session/new', this.#setUp());
    this.#opened(sessionId, configOptions);
    // Otherwise it would pay a model to think of one.
    if (this.#offers('title')) await this.#ask('session/set_title', { sessionId, title });
  }

  /** Resolves to the marks of the letters in the conversation. */
  async load(sessionId: string): Promise<Set<string>> {
    const marks = (this.#replayed = new Set<string>());
    try {
      const loading = this.#ask('session/load', { ...this.#setUp(), sessionId });
      // Some programs answer with null, whatever the protocol's types say.
      const loaded = (await loading) as Awaited<typeof loading> | null;
      this.#opened(sessionId, loaded?.configOptions);
    } finally {
      this.#replayed = undefined;
    }
    return marks;
  }

  async configure({ model, effort }: ReturnType<Seat['settings']>): Promise<void> {
    const { conversation: sessionId, launch } = this;
    if (launch.mode) await this.#ask('session/set_mode', { sessionId, modeId: launch.mode });
    if (model !== undefined) {
      // Gemini CLI has only the protocol's earlier way.
      const choice = this.#option('model')
        ? this.#choose('model', model)
        : this.#connection.agent.request('session/set_model', { sessionId, modelId: model });
      await choice.catch((cause: unknown) => {
        const problem = `${this.options.title} does not take the model ${model} (${reasonOf(cause)})`;
        throw new KumikiError('invalid', { problem, fix: 'choose one that it lists' }, { cause });
      });
    }
    if (effort && this.#values('thought_level').includes(effort)) {
      await this.#choose('thought_level', effort);
    }
    this.model = model ?? this.#option('model')?.currentValue.toString();
  }

  async prompt(prompt: acp.ContentBlock[]): Promise<{ stop: acp.StopReason; tokens?: Tokens }> {
    const sessionId = this.conversation;
    const response = await this.#connection.agent.request('session/prompt', { sessionId, prompt });
    const { usage } = usageSchema.safeParse(response).data ?? {};
    const tokens = usage && {
      input: usage.inputTokens - (this.launch.countsCacheAsInput ? usage.cachedReadTokens : 0),
      output: usage.outputTokens + (this.launch.countsThoughtsApart ? usage.thoughtTokens : 0),
      cacheRead: usage.cachedReadTokens,
      cacheWrite: usage.cachedWriteTokens,
    };
    return { stop: response.stopReason, tokens };
  }

  /** Adds text to the turn under way. False if the program has no way to. */
  async steer(text: string): Promise<boolean> {
    const sessionId = this.conversation;
    if (this.launch.steer) return this.launch.steer(sessionId, text).then(() => true);
    if (!steeringSchema.safeParse(this.#info?._meta).success) return false;
    const { outcome } = await this.#connection.agent.request<{ outcome?: string }>(
      '_session/steering',
      {
        sessionId,
        prompt: [{ type: 'text', text }],
        _meta: { steering: { idleBehavior: 'promptRequired' } },
      },
    );
    return outcome === 'injected';
  }

  cancel(): void {
    const sessionId = this.conversation;
    this.#connection.agent.notify('session/cancel', { sessionId }).catch(() => undefined);
  }

  async unavailable(error: unknown): Promise<Unavailability | undefined> {
    if (this.hasEnded) return undefined;
    const code = error instanceof acp.RequestError ? error.code : undefined;
    const byCode = unavailableByStatus(code === AUTH_REQUIRED ? 401 : code);
    if (byCode || !this.conversation) return byCode;
    const data = error instanceof acp.RequestError ? JSON.stringify(error.data) : '';
    try {
      return await this.launch.unavailable?.(`${messageOf(error)} ${data}`, this.conversation);
    } catch {
      // The failure itself is what the user needs to hear of.
      return undefined;
    }
  }

  /** Whatever it has not answered fails with `reason`. */
  end(reason?: unknown): Promise<void> {
    this.#connection.close(reason);
    return this.program.end();
  }

  #ask<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
  ): Promise<acp.AgentRequestResponsesByMethod[Method]> {
    return withTimeLimit(ANSWER_MS, (late) => {
      const problem = `${this.options.title} did not answer ${method} in ${ANSWER_MS / 1000} seconds`;
      const fix = 'see that its command speaks the Agent Client Protocol';
      late.onabort = () => void this.end(new KumikiError('model', { problem, fix }));
      return this.#connection.agent.request(method, params);
    });
  }

  #offers(ability: keyof acp.SessionCapabilities): boolean {
    return Boolean(this.#info?.agentCapabilities?.sessionCapabilities?.[ability]);
  }

  #setUp(): acp.NewSessionRequest {
    const { cwd, prompt: text, server } = this.options;
    const headers = Object.entries(server.headers).map(([name, value]) => ({ name, value }));
    const tools = { type: 'http' as const, name: SERVER_NAME, url: server.url, headers };
    const setUp = { cwd, mcpServers: this.launch.has.includes('server') ? [] : [tools] };
    if (this.launch.has.includes('prompt') || !this.#offers('systemPrompt')) return setUp;
    return { ...setUp, systemPrompt: { mode: 'append', content: [{ type: 'text', text }] } };
  }

  #opened(conversation: string, options?: acp.SessionConfigOption[] | null): void {
    this.conversation = conversation;
    this.#options = options ?? [];
  }

  #option(category: string): acp.SessionConfigOption | undefined {
    return this.#options.find((option) => option.category === category);
  }

  #values(category: string): string[] {
    const option = this.#option(category);
    if (option?.type !== 'select') return [];
    return option.options.flatMap((one) =>
      'group' in one ? one.options.map(({ value }) => value) : one.value,
    );
  }

  async #choose(category: string, value: string): Promise<void> {
    const configId = this.#option(category)?.id ?? category;
    const choice = { sessionId: this.conversation, configId, value };
    this.#options = (await this.#ask('session/set_config_option', choice)).configOptions;
  }

  #hear(update: acp.SessionUpdate, ownTools: OwnTools): void {
    const kind = update.sessionUpdate;
    if (this.#replayed) {
      for (const mark of JSON.stringify(update).match(MARKS) ?? []) this.#replayed.add(mark);
      return;
    }
    const ran = (kind === 'tool_call' || kind === 'tool_call_update') && ownTools.follow(update);
    if (!ran) {
      this.options.onUpdate(update);
      return;
    }
    const problem = `${this.options.title} ran a tool of its own (${ran}), which Kumiki's rules cannot judge`;
    const fix = 'turn its own tools off in its settings or arguments, or choose another engine';
    void this.end(new KumikiError('refused', { problem, fix }));
  }
}

const detailSchema = z.object({ message: z.string().optional(), details: z.string().optional() });

/** The protocol's own message is often just "Internal error". */
export function reasonOf(error: unknown): string {
  const { data } = detailSchema.safeParse(error instanceof acp.RequestError && error.data);
  return data?.message ?? data?.details ?? messageOf(error);
}
