import truncate from 'cli-truncate';
import type { TeamEvent } from '../../../shared/activity';
import type { Mail } from '../../../shared/messages/mail';
import { USER } from '../../../shared/names';
import type { Task } from '../../../shared/task';
import type { MemberView, TeamView } from '../../../shared/views';
import { showState } from '../show/teams';
import { clock, color, showCost, indent, lines, oneLine, table, showTokens } from '../text';
import type { Screen } from './screen';

const BAR_WIDTH = 20;
const MESSAGE_WIDTH = 100;
const OUTPUT_LINES = 10;
const NOTICE_COLORS = { info: color.dim, warning: color.yellow, error: color.red };

/** Puts a run into words: a line for each thing that happens, and a status of the whole. */
export class RunNarrator {
  readonly #tasks = new Map<string, Task>();
  /** Activity comes both live and by reading back, so some of it comes twice. */
  readonly #said = new Set<string>();
  #view: TeamView | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly since: number,
  ) {
    screen.setStatus(() => (this.#view ? this.#status(this.#view) : []));
  }

  setView(view: TeamView): void {
    this.#view = view;
  }

  setTasks(changed: Task[], removed: string[]): void {
    for (const task of changed) this.#tasks.set(task.id, task);
    for (const id of removed) this.#tasks.delete(id);
  }

  report({ events, mail }: { events: TeamEvent[]; mail: Mail[] }): void {
    const news = [
      ...events.map((event) => ({
        key: JSON.stringify(event),
        at: event.at,
        text: this.#describe(event),
      })),
      ...mail.map((item) => ({
        key: `${item.to} ${item.id}`,
        at: item.deliveredAt ?? 0,
        // What a member tells the user also comes as a notice, in full.
        text: item.plain && item.to !== USER ? describeMail(item) : undefined,
      })),
    ];
    for (const { key, at, text } of news.sort((a, b) => a.at - b.at)) {
      if (text === undefined || at < this.since || this.#said.has(key)) continue;
      this.#said.add(key);
      this.screen.say(`${color.dim(clock(at))} ${text}`);
    }
  }

  #describe(event: TeamEvent): string | undefined {
    switch (event.type) {
      case 'task': {
        const subject = oneLine(this.#tasks.get(event.taskId)?.subject ?? '');
        const title = `${color.bold(`#${event.taskId}`)} ${subject}`.trimEnd();
        return `${title}: ${oneLine(`${event.by} ${event.text}`)}`;
      }
      case 'notice': {
        const output = event.output?.trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n');
        const { member, text } = event;
        const named = member === undefined || text.includes(member) ? text : `${member}: ${text}`;
        return lines(
          NOTICE_COLORS[event.level](oneLine(named)),
          Boolean(output) && event.level !== 'info' && indent(output ?? '', color.dim('  │ ')),
        );
      }
      case 'state':
        // A failure also comes as a notice.
        return event.state === 'retrying'
          ? `${event.member} ${showState(event.state)}: ${oneLine(event.detail ?? '')}`
          : undefined;
      case 'run':
        return undefined;
    }
  }

  #doing({ state, detail = '', taskId, retryAt }: MemberView): string {
    if (state === 'retrying' && retryAt !== undefined) {
      return `in ${Math.max(0, Math.ceil((retryAt - Date.now()) / 1000))} s: ${detail}`;
    }
    const task = taskId === undefined ? undefined : this.#tasks.get(taskId);
    if (!task || detail.includes(`#${task.id}`)) return detail;
    return `#${task.id} ${state === 'working' ? (task.activeForm ?? task.subject) : detail}`;
  }

  #status(view: TeamView): string[] {
    const total = this.#tasks.size;
    const done = [...this.#tasks.values()].filter((task) => task.status === 'completed').length;
    const filled = total === 0 ? 0 : Math.round((done / total) * BAR_WIDTH);
    const bar = color.green('━'.repeat(filled)) + color.dim('─'.repeat(BAR_WIDTH - filled));
    const seconds = Math.max(0, Math.floor((Date.now() - this.since) / 1000));
    const facts = [
      view.state === 'paused' && color.yellow('paused'),
      `${done}/${total} tasks`,
      `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`,
      `${showTokens(view.usage)} tokens`,
      !view.demo && `cost ${showCost(view.usage)}`,
    ];
    const members = view.members.map((member) => [
      member.engine ? `${member.name} ${color.dim(member.engine)}` : member.name,
      showState(member.state),
      this.#doing(member),
    ]);
    return ['', `${bar} ${facts.filter(Boolean).join(' · ')}`, ...table(members).split('\n')];
  }
}

function describeMail({ from, to, summary, text }: Mail): string {
  const gist = truncate(oneLine(summary ?? text), MESSAGE_WIDTH);
  return `${color.magenta(oneLine(`${from} → ${to}`))} ${gist}`;
}
