import { ChevronDown, ChevronUp, X } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useState,
} from 'react';
import { IconButton } from '../../ui/controls/Button';
import { Input } from '../../ui/controls/Field';
import styles from '../ChatPanel.module.css';
import { findRows, type ChatRow, searchPattern } from '../rows/rows';

export interface Found {
  pattern?: RegExp;
  /** The row that search is at. */
  id?: string;
}

interface SearchBarProps {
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
  const { rows, complete, found, onFound, onClose } = props;
  const [query, setQuery] = useState('');
  const ids = findRows(rows, found.pattern);
  const index = ids.indexOf(found.id ?? '');

  function search(text: string): void {
    const pattern = searchPattern(text);
    setQuery(text);
    onFound({ pattern, id: findRows(rows, pattern).at(-1) });
  }

  function step(by: number): void {
    onFound({ ...found, id: ids.at((Math.max(0, index) + by) % ids.length) });
  }

  // The first match may be in a page that came after the typing.
  const isLost = index < 0 && ids.length > 0;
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

  const count = ids.length === 0 ? 'No matches' : `${ids.length - index} of ${ids.length}`;
  const stepping = { size: 'small', disabled: ids.length === 0 } as const;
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
