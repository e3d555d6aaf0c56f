/** A task to import. `after` holds the `key`s of others in the same import. */
export interface ImportedTask {
  key: string;
  /** Where it stands in the import, such as "line 3". */
  place: string;
  subject: string;
  description?: string;
  activeForm?: string;
  owner?: string;
  after: string[];
}

interface Item {
  task: ImportedTask;
  indent: number;
  /** The column at which its text starts. */
  margin: number;
  ticked: boolean;
  body: string[];
}

const MARKER = /^(?:(?:[-*+]|\p{Nd}{1,9}[.)])(?:\s+|$)|(?:[•◦▪・]|\p{Nd}{1,9}[．）])\s*)/u;
const CHECKBOX = /^\[([\sxX]?)\](?:\s+|$)/;
const FENCE = /^(`{3,}|~{3,})/;
const isRule = (text: string): boolean => /^(-{3,}|\*{3,}|_{3,})$/.test(text.replace(/\s/g, ''));

/**
 * Each item of a list is a task, and text indented under it is its description. An item waits for
 * the items nested in it. Ticked items, and text outside any list, are left out.
 */
export function tasksInMarkdown(lines: string[]): ImportedTask[] {
  const toDo: Item[] = [];
  const open: Item[] = [];
  let fence: { mark: string; item?: Item } | undefined;

  for (const [index, raw] of lines.entries()) {
    const line = raw.replace(/^\s+/, (space) => space.replaceAll('\t', '    ')).trimEnd();
    const content = line.trimStart();
    const indent = line.length - content.length;
    const describe = (item: Item | undefined): void => {
      item?.body.push(line.slice(Math.min(indent, item.margin)));
    };

    if (fence) {
      describe(fence.item);
      if (content.startsWith(fence.mark)) fence = undefined;
      continue;
    }
    if (content !== '') while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const marker = MARKER.exec(content)?.[0];
    if (marker === undefined || isRule(content)) {
      describe(open.at(-1));
      const mark = FENCE.exec(content)?.[1];
      if (mark) fence = { mark, item: open.at(-1) };
      continue;
    }

    const rest = content.slice(marker.length);
    const subject = rest.replace(CHECKBOX, '').replaceAll('\u00A0', ' ');
    if (subject === '') continue;
    const ticked = CHECKBOX.exec(rest)?.[1]?.toLowerCase() === 'x';
    const place = `line ${index + 1}`;
    const task = { key: place, place, subject, after: [] };
    const item = { task, indent, margin: indent + marker.length, ticked, body: [] };
    if (!ticked) {
      open.findLast((parent) => !parent.ticked)?.task.after.push(task.key);
      toDo.push(item);
    }
    open.push(item);
  }
  return toDo.map(({ task, body }) => ({ ...task, description: body.join('\n').trim() }));
}
