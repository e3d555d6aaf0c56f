import { Activity } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useTeamView } from '../state/team';
import { Button } from '../ui/controls/Button';
import { EmptyState, Loading } from '../ui/EmptyState';
import { Input, Select } from '../ui/controls/Field';
import styles from './ActivityView.module.css';
import { buildFeed, type FeedFilter, filterFeed } from './feed';
import { FeedList } from './FeedList';
import { Lanes } from './Lanes';
import { useActivity } from './useActivity';

const KIND_CHOICES = [
  [undefined, 'All'],
  ['mail', 'Messages'],
  ['request', 'Requests'],
  ['event', 'Events'],
] as const;

export function ActivityView(): ReactNode {
  const {
    id,
    requests,
    queuedMail,
    members,
    formerMembers,
    reviewers = [],
    runner,
  } = useTeamView();
  const { activity, problem } = useActivity(id);
  const [filter, setFilter] = useState<FeedFilter>({ query: '' });
  const feed = useMemo(
    () => activity && buildFeed(activity.events, [...queuedMail, ...activity.mail], requests),
    [activity, queuedMail, requests],
  );

  if (problem !== undefined) {
    return <EmptyState title="The activity cannot be read">{problem}</EmptyState>;
  }
  if (!activity || !feed) return <Loading />;
  if (feed.length === 0) {
    return (
      <EmptyState icon={Activity} title="Nothing has happened yet">
        Once the team runs, this shows who works, waits and lands, and what they say to each other.
      </EmptyState>
    );
  }

  const shown = filterFeed(feed, filter);
  const names = new Set([...members, ...formerMembers, ...reviewers].map(({ name }) => name));
  return (
    <div className={styles.view}>
      <Lanes events={activity.events} live={runner !== undefined} />
      <div className={styles.toolbar}>
        <div role="group" aria-label="Kind">
          {KIND_CHOICES.map(([kind, label]) => (
            <Button
              key={label}
              variant="ghost"
              size="small"
              aria-pressed={filter.kind === kind}
              onClick={() => setFilter({ ...filter, kind })}
            >
              {label}
            </Button>
          ))}
        </div>
        <Select
          className={styles.member}
          aria-label="Member"
          value={filter.member ?? ''}
          onChange={(event) => setFilter({ ...filter, member: event.target.value })}
        >
          <option value="">Everyone</option>
          {[...names].map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </Select>
        <Input
          type="search"
          aria-label="Filter the activity"
          placeholder="Filter"
          value={filter.query}
          onChange={(event) => setFilter({ ...filter, query: event.target.value })}
        />
      </div>
      {shown.length === 0 ? (
        <EmptyState
          title="Nothing matches"
          actions={<Button onClick={() => setFilter({ query: '' })}>Show everything</Button>}
        />
      ) : (
        <FeedList
          key={JSON.stringify(filter)}
          items={shown}
          onFollow={(query) => setFilter({ query })}
        />
      )}
    </div>
  );
}
