import { Popover } from 'radix-ui';
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useId,
  useMemo,
  useState,
} from 'react';
import { callOn } from '../state/bridge';
import { cx } from '../ui/cx';
import floating from '../ui/overlays/floating.module.css';
import styles from './attachments.module.css';
import { matchingPaths, mentionAt, withFolders } from './paths';

export interface PathSource {
  host: string;
  repo?: string;
  ref?: string;
}

interface Completion {
  /** For the text area. */
  props: ComponentProps<'textarea'>;
  /** True if the key was for the list. */
  takeKey: (event: KeyboardEvent) => boolean;
  /** Goes in a `Popover.Root`. */
  list: ReactNode;
}

/** They are read anew for each `@`, as tasks land all the while. */
function usePaths({ host, repo, ref }: PathSource, isWanted: boolean): string[] {
  const [paths, setPaths] = useState<string[]>([]);
  useEffect(() => {
    if (!isWanted || !repo) return;
    let isCurrent = true;
    void callOn(host, 'repo.paths', { repo, ref })
      .catch(() => [])
      .then((files) => isCurrent && setPaths(withFolders(files)));
    return () => {
      isCurrent = false;
    };
  }, [host, repo, ref, isWanted]);
  return paths;
}

/** Offers the repository's paths after an `@`. */
export function usePathCompletion(source: PathSource): Completion {
  const id = useId();
  const [mention, setMention] = useState<{
    area: HTMLTextAreaElement;
    start: number;
    query: string;
  }>();
  const [index, setIndex] = useState(0);
  const query = mention?.query;
  const paths = usePaths(source, query !== undefined);
  const found = useMemo(
    () => (query === undefined ? [] : matchingPaths(paths, query)),
    [paths, query],
  );

  function choose(path: string): void {
    if (!mention) return;
    mention.area.setSelectionRange(mention.start, mention.start + mention.query.length + 1);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- No other edit can be undone.
    document.execCommand('insertText', false, `\`${path}\` `);
  }

  function takeKey(event: KeyboardEvent): boolean {
    const { key, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
    const chosen = found[index];
    if (!chosen || shiftKey || ctrlKey || metaKey || nativeEvent.isComposing) return false;
    if (key === 'ArrowDown') setIndex((index + 1) % found.length);
    else if (key === 'ArrowUp') setIndex((index + found.length - 1) % found.length);
    else if (key === 'Enter' || key === 'Tab') choose(chosen);
    else return false;
    event.preventDefault();
    return true;
  }

  const isOpen = found.length > 0;
  const close = (): void => setMention(undefined);
  return {
    takeKey,
    props: {
      'aria-autocomplete': 'list',
      'aria-controls': isOpen ? id : undefined,
      'aria-activedescendant': isOpen ? `${id}-${index}` : undefined,
      onBlur: close,
      onInput: ({ currentTarget: area }) => {
        const typed = mentionAt(area.value, area.selectionStart);
        setMention(typed && { area, ...typed });
        setIndex(0);
      },
      onSelect: ({ currentTarget: area }) => {
        const { start, query: now } = mentionAt(area.value, area.selectionStart) ?? {};
        setMention((last) => (last?.start === start && last?.query === now ? last : undefined));
      },
    },
    list: isOpen && (
      <Popover.Portal>
        <Popover.Content
          id={id}
          role="listbox"
          aria-label="Paths"
          align="start"
          sideOffset={4}
          className={cx(floating.menu, styles.paths)}
          onEscapeKeyDown={close}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onMouseDown={(event) => event.preventDefault()}
        >
          {found.map((path, place) => (
            <div
              key={path}
              id={`${id}-${place}`}
              role="option"
              aria-selected={place === index}
              data-highlighted={place === index ? '' : undefined}
              className={floating.item}
              onClick={() => choose(path)}
            >
              <span className="truncate">{path}</span>
            </div>
          ))}
        </Popover.Content>
      </Popover.Portal>
    ),
  };
}
