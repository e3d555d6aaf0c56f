import { ChevronDown, ChevronUp, X } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  useDeferredValue,
  useEffect,
  useEffectEvent,
  useState,
} from 'react';
import { IconButton } from '../../ui/controls/Button';
import { Input } from '../../ui/controls/Field';
import styles from '../ChatPanel.module.css';
import { findMatches, type ChatRow, type Match, searchPattern } from '../rows/rows';
import { useLive } from './useLive';

/** What search looks for, and the match that it is at. */
export interface Found extends Partial<Match> {
  pattern?: RegExp;
}

interface SearchBarProps {
  team: string;
  member: string;
  rows: ChatRow[];
  /** The whole log has been read. */
  complete: boolean;
  found: Found;
  onFound: (found: Found) => void;
  onClose: () => void;
  ref: Ref<HTMLInputElement>;
}

/** Starts at the latest match, and Enter goes back in time. */
export function SearchBar({ ref, ...props }: SearchBarProps): ReactNode {
  const { team, member, rows, complete, found, onFound, onClose } = props;
  const [query, setQuery] = useState('');
  const printed = useDeferredValue(useLive(team, member, ({ outputs }) => outputs));
  const matches = findMatches(rows, found.pattern, printed);
  const index = matches.findIndex(({ id, nth }) => id === found.id && nth === found.nth);

  function search(text: string): void {
    const pattern = searchPattern(text);
    setQuery(text);
    onFound({ pattern, ...findMatches(rows, pattern, printed).at(-1) });
  }

  function step(by: number): void {
    onFound({ ...found, ...matches.at((Math.max(0, index) + by) % matches.length) });
  }

  // The first match may be in a page that came after the typing.
  const isLost = index < 0 && matches.length > 0;
  const goToLatest = useEffectEvent(() => step(-1));
  useEffect(() => {
    if (isLost) goToLatest();
  }, [isLost]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Enter') step(event.shiftKey ? 1 : -1);
    else if (event.key === 'Escape') onClose();
    else return;
    event.preventDefault();
  }

  const count =
    matches.length === 0 ? 'No matches' : `${matches.length - index} of ${matches.length}`;
  const stepping = { size: 'small', disabled: matches.length === 0 } as const;
  return (
    <div className={styles.search} role="search">
      <Input
        ref={ref}
        autoFocus
        aria-label="Search the log"
        placeholder="Search the whole log"
        value={query}
        onChange={(event) => search(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <span role="status">{found.pattern && (complete ? count : 'Reading…')}</span>
      <IconButton
        {...stepping}
        icon={ChevronUp}
        label="Earlier match"
        keys="Enter"
        onClick={() => step(-1)}
      />
      <IconButton
        {...stepping}
        icon={ChevronDown}
        label="Later match"
        keys="Shift+Enter"
        onClick={() => step(1)}
      />
      <IconButton size="small" icon={X} label="Close search" keys="Escape" onClick={onClose} />
    </div>
  );
}
