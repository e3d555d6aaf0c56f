/** The last guard against a program's own tools, should a version or a setting leave it any. */
import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';

const CHANGING = ['execute', 'edit', 'delete', 'move'];

/** Programs spell the name in their own ways, and may put the input after it. */
const SERVED = /^(?:(?:mcp[\W_]+)?kumiki[\W_]+([\w-]+)$|([\w-]+)(?:\(| \(kumiki\b))/;

function isServed({ name, title, kind }: ToolCallUpdate, served: string[]): boolean {
  const [, prefixed, bare] = SERVED.exec(name ?? title ?? '') ?? [];
  // The title of a command is whatever the model wrote.
  const tool = prefixed ?? (CHANGING.includes(kind ?? '') ? undefined : bare);
  return tool !== undefined && served.includes(tool);
}

export class OwnTools {
  /** An update gives only what has changed. */
  readonly #open = new Map<string, ToolCallUpdate>();

  constructor(private readonly served: string[]) {}

  /** Kumiki's tools are judged when they are called, and no other may run. */
  answer({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const call = { ...this.#open.get(toolCall.toolCallId), ...toolCall };
    const kind = isServed(call, this.served) ? 'allow_once' : 'reject_once';
    const optionId = options.find((option) => option.kind === kind)?.optionId;
    return { outcome: optionId ? { outcome: 'selected', optionId } : { outcome: 'cancelled' } };
  }

  /** Gives the title of a command or an edit that the program has carried out by itself. */
  follow({ content, rawOutput, ...update }: ToolCallUpdate): string | undefined {
    const call = { ...this.#open.get(update.toolCallId), ...update };
    const { toolCallId, status, kind, title, _meta: meta } = call;
    if (status === 'completed' || status === 'failed') this.#open.delete(toolCallId);
    else this.#open.set(toolCallId, call);
    // Codex calls every MCP tool a command, its own lists of resources too.
    const isOwn = !isServed(call, this.served) && meta?.is_mcp_tool_call !== true;
    const hasRun = status === 'completed' && CHANGING.includes(kind ?? '');
    return isOwn && hasRun ? (title ?? toolCallId) : undefined;
  }
}
