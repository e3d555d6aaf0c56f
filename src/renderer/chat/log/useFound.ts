import { type RefObject, useEffect } from 'react';

const MOST_RANGES = 1_000;

/** Painted by `::highlight(found)`, which leaves the page's elements as React made them. */
const highlight = new Highlight();
CSS.highlights.set('found', highlight);

/** Matches may run across elements, as they do in highlighted code. */
function rangesIn(root: Element, pattern: RegExp): Range[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const parts: { node: Node; from: number }[] = [];
  let text = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    parts.push({ node, from: text.length });
    text += node.nodeValue ?? '';
  }
  const matches = [...text.matchAll(new RegExp(pattern, 'giu'))].slice(0, MOST_RANGES);
  return matches.flatMap(({ index, 0: match }) => {
    const first = parts.findLast(({ from }) => from <= index);
    const last = parts.findLast(({ from }) => from < index + match.length);
    if (!first || !last) return [];
    const range = new Range();
    range.setStart(first.node, index - first.from);
    range.setEnd(last.node, index + match.length - last.from);
    return range;
  });
}

/** Marks what `pattern` finds inside an element, for as long as there is one. */
export function useFound(root: RefObject<HTMLElement | null>, pattern: RegExp | undefined): void {
  useEffect(() => {
    const element = root.current;
    if (!element || !pattern) return;
    let ranges: Range[] = [];
    const paint = (next: Range[]): void => {
      for (const range of ranges) highlight.delete(range);
      for (const range of next) highlight.add(range);
      ranges = next;
    };
    const search = (): void => paint([...element.children].flatMap((it) => rangesIn(it, pattern)));
    const observer = new MutationObserver(search);
    observer.observe(element, { childList: true, characterData: true, subtree: true });
    search();
    return () => {
      observer.disconnect();
      paint([]);
    };
  }, [root, pattern]);
}

/** Brings a row's `nth` match to the middle of the log, through any box that scrolls between. */
export function scrollToMatch(row: Element, pattern: RegExp, nth: number, scroller: Element): void {
  const ranges = rangesIn(row, pattern);
  const range = ranges[nth] ?? ranges.at(-1);
  let box: Element | null = range?.startContainer.parentElement ?? row;
  while (box && scroller.contains(box)) {
    const target = (range ?? row).getBoundingClientRect();
    const frame = box.getBoundingClientRect();
    box.scrollBy({ top: target.top - frame.top - frame.height / 2 });
    box = box.parentElement;
  }
}
