import { addAbortListener } from 'node:events';
import { TimeLimit } from '../../lib/awake-time';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { CallToolRequest, CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../../shared/errors';
import type { McpServer } from '../project/mcp-servers';
import { connect, type Connection, type McpHost } from './connect';

const CALL_TIMEOUT_MS = 30 * 60_000;
/** The client's own limit would count the time that the machine sleeps. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** The protocol's answer to a session that the server does not know, and what many give instead. */
const SESSION_LOST = [404, 400];

/**
 * A team's line to one server. One that has ended is started again by the next call, and not
 * before, so one that keeps crashing costs nothing while nobody needs it.
 */
export class Link {
  #connection: Promise<Connection> | undefined;
  #closed = false;

  constructor(
    private readonly name: string,
    private readonly server: McpServer,
    private readonly host: McpHost,
    private readonly onProblem: (text: string) => void,
  ) {}

  open(): Promise<Connection> {
    if (this.#closed) return Promise.reject(new Error(`${this.#title} has been closed.`));
    return (this.#connection ??= this.#connect());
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
    await (await this.#connection)?.client.close();
  }

  get #title(): string {
    return `The MCP server "${this.name}"`;
  }

  async #connect(): Promise<Connection> {
    try {
      const connection = await connect(this.server, this.host);
      void connection.ended.then((lastWords) => this.#ended(lastWords));
      return connection;
    } catch (cause) {
      this.#connection = undefined;
      const problem = `${this.#title} did not start: ${messageOf(cause)}`;
      this.onProblem(problem);
      throw new Error(problem, { cause });
    }
  }

  #ended(lastWords: string): void {
    this.#connection = undefined;
    if (this.#closed) return;
    const said = lastWords && ` (${lastWords})`;
    this.onProblem(`${this.#title} ended${said}. It is started again when a member calls it.`);
  }
}
