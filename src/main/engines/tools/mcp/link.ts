import { addAbortListener } from 'node:events';
import { LONGEST_TIMER_MS, TimeLimit } from '../../../lib/awake-time';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { CallToolRequest, CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../../../shared/errors';
import type { McpServer } from '../../../project/mcp-servers';
import type { Environment } from '../../../exec/environment/environment';
import { connect, type McpConnection } from './connect';
import type { Launcher } from './launch';

const CALL_TIMEOUT_MS = 30 * 60_000;
/** The protocol's answer to a session that the server does not know, and what many give instead. */
const SESSION_LOST = [404, 400];

/**
 * A line to one server. One that has ended is started again by the next call, and not
 * before, so one that keeps crashing costs nothing while nobody needs it.
 */
export class ServerLink {
  #connection: Promise<McpConnection> | undefined;
  /** Of the launcher that started the server. */
  #key: string | undefined;
  #closed = false;

  constructor(
    private readonly name: string,
    private readonly server: McpServer,
    private readonly place: { env: Environment; launcher: () => Promise<Launcher> },
    private readonly onProblem: (text: string) => void,
  ) {}

  async open(): Promise<McpConnection> {
    const launcher = await this.place.launcher();
    if (this.#key !== launcher.key) {
      this.#key = launcher.key;
      await this.#hangUp();
    }
    if (this.#closed) throw new Error(`${this.#title} has been closed.`);
    return (this.#connection ??= this.#connect(launcher));
  }

  /** A call that was cut off is never repeated: it may have had its effect. */
  async call(params: CallToolRequest['params'], signal: AbortSignal): Promise<CallToolResult> {
    const { client } = await this.open();
    signal.throwIfAborted();
    // The client never stops listening to a signal, and the turn's would keep every result alive.
    const own = new AbortController();
    const listener = addAbortListener(signal, () => own.abort(signal.reason));
    const limit = new TimeLimit(CALL_TIMEOUT_MS).start();
    limit.signal.addEventListener('abort', () => own.abort(limit.signal.reason));
    try {
      const options = { signal: own.signal, timeout: LONGEST_TIMER_MS };
      return (await client.callTool(params, undefined, options)) as CallToolResult;
    } catch (cause) {
      const refused =
        cause instanceof StreamableHTTPError && SESSION_LOST.includes(cause.code ?? 0);
      if (refused && client.transport?.sessionId !== undefined) await client.close();
      if (client.transport) throw cause;
      throw new Error(
        `${this.#title} ended during this call, which may have done all, some or none of its work: check before you repeat it. The next call starts the server again.`,
        { cause },
      );
    } finally {
      limit.stop();
      listener[Symbol.dispose]();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#hangUp();
  }

  async #hangUp(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    await (await connection?.catch(() => undefined))?.client.close();
  }

  get #title(): string {
    return `The MCP server "${this.name}"`;
  }

  #connect(launcher: Launcher): Promise<McpConnection> {
    /** False if Kumiki itself has hung up. */
    const forget = (): boolean => {
      const wasCurrent = this.#connection === attempt;
      if (wasCurrent) this.#connection = undefined;
      return wasCurrent;
    };
    const attempt: Promise<McpConnection> = connect(this.server, this.place.env, launcher).then(
      (connection) => {
        void connection.ended.then((lastWords) => {
          const said = lastWords && ` (${lastWords})`;
          if (!forget()) return;
          this.onProblem(
            `${this.#title} ended${said}. It is started again when a member calls it.`,
          );
        });
        return connection;
      },
      (cause: unknown) => {
        const problem = `${this.#title} did not start: ${messageOf(cause)}`;
        if (forget()) this.onProblem(problem);
        throw new Error(problem, { cause });
      },
    );
    return attempt;
  }
}
