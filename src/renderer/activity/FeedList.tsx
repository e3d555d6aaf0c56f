import { type ReactNode, useState } from 'react';
import { Virtuoso } from 'react-virtuoso';
import styles from './ActivityView.module.css';
import type { FeedItem } from './feed';
import { FeedRow } from './FeedRow';

interface FeedProps {
  /** Newest first. */
  items: FeedItem[];
  onFollow: (requestId: string) => void;
}

/** What is newer waits until the user is back at the top, or it would push their line away. */
export function FeedList({ items, onFollow }: FeedProps): ReactNode {
  const [heldAt, setHeldAt] = useState<number>();
  return (
    <Virtuoso
      className={styles.feed}
      role="region"
      aria-label="Messages, requests and events"
      data={heldAt === undefined ? items : items.filter(({ at }) => at <= heldAt)}
      atTopStateChange={(isAtTop) => setHeldAt(isAtTop ? undefined : items[0]?.at)}
      computeItemKey={(_, item) => item.key}
      increaseViewportBy={300}
      itemContent={(_, item) => <FeedRow item={item} onFollow={onFollow} />}
    />
  );
}
