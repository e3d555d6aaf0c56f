import type Anthropic from '@anthropic-ai/sdk';

interface RequestMessage {
  role: string;
  content: Anthropic.ContentBlockParam[];
}

/** Of a request to `POST /v1/messages`, with its texts as blocks. */
export interface RequestBody {
  model: string;
  system: Anthropic.TextBlockParam[];
  messages: RequestMessage[];
}

export interface SeenLetter {
  from: string;
  /** `prompt`, `task_assignment` and so on. Absent for a plain message. */
  type?: string;
  text: string;
  /** The first `req_…` in its text. */
  requestId?: string;
  /** The task that it assigns. */
  task?: { id: string; subject: string };
}

export interface SeenResult {
  name: string;
  input: unknown;
  text: string;
  isError: boolean;
}

/** What the model was told between two of its replies. */
interface Exchange {
  /** All the text outside tool results. */
  text: string;
  letters: SeenLetter[];
  results: SeenResult[];
}

/** One request as the demo's script sees it. Its own `text`, `letters` and `results` are the newest. */
export interface DemoTurn extends Exchange {
  /** From `You are <name>, ` in the last system block; empty if that is missing. */
  member: string;
  /** Oldest first, with the newest. */
  history: Exchange[];
  /** The last of `results`. */
  result?: SeenResult;
  /** The newest assignment. */
  task?: SeenLetter['task'];
}

const ENVELOPE =
  /^<kumiki-message from="([^"]*)" kind="\w+"(?: type="([^"]*)")?>\n(.*)\n<\/kumiki-message>$/s;

const textsOf = (blocks: string | { type: string; text?: string }[] = []): string[] =>
  typeof blocks === 'string' ? [blocks] : blocks.flatMap((block) => block.text ?? []);

function letterIn(block: string): SeenLetter {
  const [, from = '', type, text = block] = ENVELOPE.exec(block) ?? [];
  const [, id, subject = ''] = /^Task #(\S+) is yours: (.*)/m.exec(text) ?? [];
  const task = id === undefined ? undefined : { id, subject };
  return { from, type, text, requestId: /req_[0-9a-f]+/.exec(text)?.[0], task };
}

function exchangeOf({ content }: RequestMessage, reply: RequestMessage | undefined): Exchange {
  const calls = (reply?.content ?? []).filter((block) => block.type === 'tool_use');
  const results = content.flatMap((block) => {
    if (block.type !== 'tool_result') return [];
    const { name = '', input = {} } = calls.find(({ id }) => id === block.tool_use_id) ?? {};
    return { name, input, text: textsOf(block.content).join('\n'), isError: !!block.is_error };
  });
  const texts = textsOf(content);
  return { text: texts.join('\n'), letters: texts.map(letterIn), results };
}

export function turnOf(body: RequestBody): DemoTurn {
  const history = body.messages.flatMap((message, index) =>
    message.role === 'user' ? exchangeOf(message, body.messages[index - 1]) : [],
  );
  const newest = history.at(-1) ?? { text: '', letters: [], results: [] };
  const letters = history.flatMap((exchange) => exchange.letters);
  return {
    ...newest,
    member: /^You are (.+?), /.exec(body.system.at(-1)?.text ?? '')?.[1] ?? '',
    history,
    result: newest.results.at(-1),
    task: letters.findLast(({ task }) => task)?.task,
  };
}
