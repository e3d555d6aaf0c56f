import { File, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatSize } from '../../shared/format';
import { type AttachmentLink, splitAttachments } from '../../shared/messages/attachments';
import { useTeam } from '../state/team';
import { IconButton } from '../ui/controls/Button';
import { useLoad } from '../ui/hooks/useLoad';
import { Markdown } from '../ui/markdown/Markdown';
import styles from './attachments.module.css';

interface ListProps {
  links: AttachmentLink[];
  /** Absent for the goal of a new team. */
  team?: string;
  onRemove?: (id: string) => void;
}

function Attachment({
  link: { id, name },
  team,
  onRemove,
}: Omit<ListProps, 'links'> & { link: AttachmentLink }): ReactNode {
  const { data, error } = useLoad('attachment.show', { team, id });
  const [isLarge, setIsLarge] = useState(false);
  return (
    <li data-large={isLarge} title={error ?? name}>
      {data?.image ? (
        <button
          type="button"
          className={styles.image}
          aria-expanded={isLarge}
          onClick={() => setIsLarge(!isLarge)}
        >
          <img src={data.image} alt={name} draggable={false} />
        </button>
      ) : (
        <File size={14} aria-hidden />
      )}
      <span className="truncate">{name}</span>
      <small>{error ? 'missing' : data && formatSize(data.bytes)}</small>
      {onRemove && (
        <IconButton icon={X} size="small" label={`Remove ${name}`} onClick={() => onRemove(id)} />
      )}
    </li>
  );
}

export function AttachmentList({ links, ...rest }: ListProps): ReactNode {
  if (links.length === 0) return null;
  return (
    <ul className={styles.list} aria-label="Attachments">
      {links.map((link) => (
        <Attachment key={link.id} link={link} {...rest} />
      ))}
    </ul>
  );
}

/** A text of the open team's, with what is attached to it. */
export function AttachedMarkdown({ text: whole }: { text: string }): ReactNode {
  const team = useTeam(({ view }) => view?.id);
  const { text, links } = splitAttachments(whole);
  return (
    <>
      <Markdown text={text} />
      <AttachmentList links={links} team={team} />
    </>
  );
}
