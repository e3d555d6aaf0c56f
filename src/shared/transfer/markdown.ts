import { MARKER, outlineOf, type Block } from './outline';
import { leftOutNote, refuseTooMany, type Plan, type PlannedTask } from './plan';
import { linkAsStated, type PlanLine, type PlanSection, type PlanStep } from './stated-order';
import { labelOf } from './statements';

/** Kiro writes `[-]` and `[~]` for a task that is under way, and a star after an optional one. */
const BOX = /^\[([\sxX~-]?)\](\\?\*(?=\s))?(?:\s+|$)/;

interface Title {
  subject: string;
  /** The column at which the item's text starts. */
  margin: number;
  /** Its number in an ordered list. */
  number?: string;
  box?: 'open' | 'ticked';
  isOptional: boolean;
}

/** A step, and the lines of its description. */
interface Item extends PlanStep {
  margin: number;
  body: string[];
}

function titleOf(line = ''): Title {
  const [marker = '', , number] = MARKER.exec(line) ?? [];
  const rest = line.slice(marker.length);
  const [box = '', mark, star] = BOX.exec(rest) ?? [];
  return {
    subject: rest.slice(box.length).replaceAll('\u00A0', ' '),
    margin: marker.length,
    number,
    box: mark === undefined ? undefined : mark.toLowerCase() === 'x' ? 'ticked' : 'open',
    isOptional: star !== undefined,
  };
}

/** Walks a plan's blocks in order, and gives each line to a task or to what is left out. */
class Reader {
  readonly items: Item[] = [];
  readonly sections: (PlanSection & { level: number })[] = [];
  /** The lines that may state an order. */
  readonly prose: PlanLine[] = [];
  readonly ticked: string[] = [];
  readonly unused: Block[] = [];
  readonly #labelled = new Map<string, Item>();
  readonly #isChecklist: boolean;
  /** At most one for each of the six levels. */
  #openSections: (PlanSection & { level: number })[] = [];
  /** The first line that has not been given to anything. */
  #next = 0;

  constructor(
    private readonly lines: string[],
    blocks: Block[],
  ) {
    const boxed = blocks.filter(({ kind, from }) => kind === 'item' && titleOf(lines[from]).box);
    const checklists = new Set(boxed.map(({ list }) => list));
    this.#isChecklist = boxed.length > 0;
    // In a checklist, what follows a box belongs to it, up to a heading or a rule.
    let above: number | undefined;
    for (const block of blocks) {
      if (block.kind === 'heading') this.#startSection(block);
      const ends = block.kind === 'heading' || block.kind === 'rule' || checklists.has(block.list);
      const step = this.#read(block, ends ? undefined : above);
      if (ends) above = step;
    }
    this.#startSection();
  }

  #startSection(heading?: Block): void {
    const { level = 0, from = 0 } = heading ?? {};
    const at = this.items.length;
    for (const open of this.#openSections) if (open.level >= level) open.to = at;
    this.#openSections = this.#openSections.filter((open) => open.level < level);
    if (!heading) return;
    const section = { title: this.lines[from] ?? '', level, from: at, to: at };
    this.sections.push(section);
    this.#openSections.push(section);
  }

  /** `owner` is the step whose text it is. The answer is the step that it is, if it is one. */
  #read(block: Block, owner?: number, parent?: PlannedTask): number | undefined {
    const title = block.kind === 'item' ? titleOf(this.lines[block.from]) : undefined;
    const isStep = title && title.subject !== '' && (title.box !== undefined || !this.#isChecklist);
    const step = isStep ? this.#addStep(block, title, parent) : undefined;
    const holder = step ?? (block.kind === 'comment' ? undefined : owner);
    for (const child of block.children) {
      this.#read(child, holder, this.items[step ?? -1]?.task ?? parent);
    }
    if (block.kind !== 'item') this.#take(block, holder);
    return step;
  }

  #addStep({ from }: Block, title: Title, above?: PlannedTask): number {
    const { subject, margin, isOptional } = title;
    const label = labelOf(subject) ?? title.number;
    const place = `line ${from + 1}`;
    // Kiro also writes `2.1` beside `2.`, not under it. With a text of its own, `2.` is no mere heading.
    const whole = this.#labelled.get(label?.replace(/\.\d+$/, '') ?? '');
    const isPart = label?.includes('.') && whole?.body.length === 0;
    const parent = above ?? (isPart ? whole.task : undefined);
    const isOpen = title.box !== 'ticked';
    const task = isOpen
      ? { key: place, place, subject, after: new Set<string>(), parent }
      : undefined;
    const body = isOptional ? ['The plan marks this as optional.', ''] : [];
    const item = { label, task, margin, body };
    const step = this.items.push(item) - 1;
    if (label) this.#labelled.set(label, item);
    if (isOpen) this.prose.push({ text: subject, number: from + 1, step });
    else this.ticked.push(labelOf(subject) ?? place);
    this.#next = from + 1;
    return step;
  }

  #take(block: Block, step?: number): void {
    const item = this.items[step ?? -1];
    if (!item && block.kind !== 'heading' && block.kind !== 'rule') this.unused.push(block);
    const start = Math.max(block.from, this.#next);
    if (item && start < block.to && this.lines[start - 1] === '') item.body.push('');
    for (let at = start; at < block.to; at++) {
      const text = this.lines[at] ?? '';
      item?.body.push(text.slice(Math.min(item.margin, text.length - text.trimStart().length)));
      const isRead = block.kind === 'text' && (!item || item.task);
      if (isRead) this.prose.push({ text, number: at + 1, step });
    }
    this.#next = block.to;
  }
}

/** "3-7", for blocks with only blank lines between them. */
function spansOf(blocks: Block[], lines: string[]): string[] {
  const spans: { from: number; to: number }[] = [];
  for (const { from, to } of blocks) {
    const last = spans.at(-1);
    if (last && lines.slice(last.to, from).join('') === '') last.to = to;
    else spans.push({ from, to });
  }
  return spans.map(({ from, to }) => (to - from > 1 ? `${from + 1}-${to}` : `${to}`));
}

/**
 * If a top-level item has a box, the open boxes are the tasks, and all under one is its
 * description. Otherwise every item that is not ticked is a task.
 */
export function planInMarkdown(source: string[]): Plan {
  const lines = source.map((line) =>
    line.trimEnd().replace(/^\s+/, (space) => space.replaceAll('\t', '    ').replace(/./g, ' ')),
  );
  const { items, sections, prose, ticked, unused } = new Reader(lines, outlineOf(lines));
  const tasks = items.flatMap(({ task, body }) =>
    task ? Object.assign(task, { description: body.join('\n').trim() }) : [],
  );
  refuseTooMany(tasks.length);
  const unread = linkAsStated(items, sections, prose);
  return {
    tasks,
    leftOut: [
      ...leftOutNote('Ticked items', ticked),
      ...leftOutNote('Text that belongs to no task, by line', spansOf(unused, lines)),
      ...leftOutNote(
        'An order that names no one task of the plan, and so is no edge, by line',
        unread.map(String),
      ),
    ],
  };
}
