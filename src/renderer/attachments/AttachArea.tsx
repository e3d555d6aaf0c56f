import { Paperclip } from 'lucide-react';
import { Popover } from 'radix-ui';
import {
  type ComponentProps,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from 'react';
import { can } from '../../shared/capabilities';
import { messageOf } from '../../shared/errors';
import { formatSize } from '../../shared/format';
import { hostOf } from '../../shared/hosts/host-teams';
import { LIMITS } from '../../shared/limits';
import { sizeProblem, splitAttachments, withAttachments } from '../../shared/messages/attachments';
import { teamBranch } from '../../shared/names';
import { useApp } from '../state/app';
import { callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { IconButton } from '../ui/controls/Button';
import { TextArea } from '../ui/controls/Field';
import { Notice } from '../ui/Notice';
import { AttachmentList } from './AttachmentList';
import styles from './attachments.module.css';
import { usePathCompletion } from './usePathCompletion';

/** What a text is for: a team, or the goal of a new one in a repository. */
type Audience = { team: string } | { repo?: string; base?: string };

interface AttachAreaProps extends Omit<ComponentProps<typeof TextArea>, 'value' | 'onChange'> {
  /** Without one, it takes text alone. */
  audience?: Audience;
  /** With the links of its attachments. */
  value: string;
  /** The user types on while a file is on its way, so a change is made to the value as it then is. */
  onChange: (change: (value: string) => string) => void;
  /** A button for its corner. */
  children?: ReactNode;
}

/** By id: the files of a new team's goal, which go along if the user chooses another host for it. */
const goalFiles = new Map<string, { file: File; host: string }>();

async function base64Of(file: File): Promise<string> {
  const problem = sizeProblem(file.name, file.size);
  if (problem) throw new Error(problem);
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(file);
  });
  const { result } = reader;
  if (typeof result !== 'string') throw new Error(`${file.name} is no file that can be read.`);
  return result.slice(result.indexOf(',') + 1);
}

/** A text area that takes pasted, dropped and chosen files, and completes paths after `@`. */
export function AttachArea(props: AttachAreaProps): ReactNode {
  const { audience, value, onChange, onKeyDown, children, required, ...area } = props;
  const team = audience && 'team' in audience ? audience.team : undefined;
  const goal = audience && !('team' in audience) ? audience : undefined;
  const summary = useApp(({ teams }) => teams.find(({ id }) => id === team));
  const isOwn = summary !== undefined && can(summary).control;
  const takesFiles = isOwn || goal !== undefined;
  const here = useHost();
  const host = team === undefined ? here : hostOf(team);
  const completion = usePathCompletion({
    host,
    repo: summary?.repo ?? goal?.repo,
    ref: isOwn ? teamBranch(summary.name) : goal?.base,
  });

  const { text, links } = splitAttachments(value);
  const [uploads, setUploads] = useState(0);
  const [problem, setProblem] = useState<string>();
  const frame = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const waiting = uploads > 0 ? 'A file is still being attached.' : '';
    frame.current?.querySelector('textarea')?.setCustomValidity(waiting);
  }, [uploads]);

  async function attach(files: File[]): Promise<void> {
    setProblem(undefined);
    setUploads((count) => count + 1);
    for (const file of files) {
      try {
        const input = { team, name: file.name, base64: await base64Of(file) };
        const link = await callOn(host, 'attachment.add', input);
        if (goal) goalFiles.set(link.id, { file, host });
        onChange((whole) => {
          const now = splitAttachments(whole);
          const kept = now.links.filter(({ id }) => goalFiles.get(id)?.file !== file);
          return withAttachments(now.text, [...kept, link]);
        });
      } catch (error) {
        setProblem(messageOf(error));
      }
    }
    setUploads((count) => count - 1);
  }

  const followHost = useEffectEvent(() => {
    const left = links
      .flatMap(({ id }) => goalFiles.get(id) ?? [])
      .filter((it) => it.host !== host);
    if (goal && left.length > 0) void attach(left.map(({ file }) => file));
  });
  useEffect(() => queueMicrotask(() => followHost()), [host]);

  function take(event: { preventDefault: () => void }, { files }: DataTransfer): void {
    if (!takesFiles || files.length === 0) return;
    event.preventDefault();
    void attach([...files]);
  }

  return (
    <div
      ref={frame}
      className={styles.frame}
      onDragOver={(event) => event.dataTransfer.types.includes('Files') && event.preventDefault()}
      onDrop={(event) => take(event, event.dataTransfer)}
    >
      <Popover.Root open>
        <Popover.Anchor className={styles.field}>
          <TextArea
            {...area}
            {...completion.props}
            required={required && links.length === 0}
            value={text}
            onChange={({ target }) => onChange(() => withAttachments(target.value, links))}
            onPaste={(event) => {
              // An office program copies its text with a picture of it.
              const { types } = event.clipboardData;
              const isText = types.includes('text/plain') && types.includes('text/html');
              if (!isText) take(event, event.clipboardData);
            }}
            onKeyDown={(event) => {
              if (event.defaultPrevented || completion.takeKey(event)) return;
              if (uploads > 0 && event.key === 'Enter') event.preventDefault();
              else onKeyDown?.(event);
            }}
          />
          <div className={styles.corner}>
            {takesFiles && (
              <IconButton
                icon={Paperclip}
                size="small"
                label={`Attach files, of up to ${formatSize(LIMITS.attachmentBytes)} each`}
                busy={uploads > 0}
                onClick={() => picker.current?.click()}
              />
            )}
            {children}
          </div>
        </Popover.Anchor>
        {completion.list}
      </Popover.Root>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          void attach([...(target.files ?? [])]);
          target.value = '';
        }}
      />
      <AttachmentList
        links={links}
        team={team}
        onRemove={(id) =>
          onChange(() =>
            withAttachments(
              text,
              links.filter((link) => link.id !== id),
            ),
          )
        }
      />
      {problem && <Notice tone="danger">{problem}</Notice>}
    </div>
  );
}
