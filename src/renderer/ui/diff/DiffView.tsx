import { ChevronRight, MessageSquare } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { LineComment } from '../../../shared/git/comments';
import type { FileDiff } from '../../../shared/git/diff';
import { plural } from '../../../shared/format';
import { Badge } from '../Badge';
import { Button } from '../controls/Button';
import styles from './diff.module.css';
import { type Commenting, DiffLines, DiffStat } from './DiffLines';
import { LineRemark } from './LineNote';
import { indexOfComment, parsePatch } from './patch';

const FILES_AT_ONCE = 100;
/** Files start unfolded until this many lines show. One that is longer than half starts folded. */
const OPEN_LINES = 800;
const OMITTED = { binary: 'A binary file.', 'too-large': 'This change is too large to show.' };

function startsOpen(files: FileDiff[]): boolean[] {
  let room = OPEN_LINES;
  return files.map(({ added, removed, change }) => {
    const size = added + removed + 10;
    if (files.length > 1 && (change === 'deleted' || size > Math.min(room, OPEN_LINES / 2))) {
      return false;
    }
    room -= size;
    return true;
  });
}

interface FileProps extends Commenting {
  file: FileDiff;
  open: boolean;
  onToggle: () => void;
}

function File({ file, open, onToggle, ...commenting }: FileProps): ReactNode {
  const comments = commenting.comments?.filter(({ path }) => path === file.path).length ?? 0;
  const cut = file.path.lastIndexOf('/') + 1;
  return (
    <div className={styles.file} role="group" aria-label={file.path}>
      <button type="button" className={styles.header} aria-expanded={open} onClick={onToggle}>
        <ChevronRight size={14} aria-hidden />
        <span className={styles.path} title={file.path}>
          <span className="truncate muted">{file.path.slice(0, cut)}</span>
          <span className="truncate">{file.path.slice(cut)}</span>
        </span>
        {file.conflict && <Badge tone="danger">changed and deleted</Badge>}
        {file.change !== 'modified' && <Badge>{file.change}</Badge>}
        {comments > 0 && (
          <Badge tone="info" title={plural(comments, 'comment')}>
            <MessageSquare size={11} aria-hidden />
            {comments}
          </Badge>
        )}
        <DiffStat added={file.added} removed={file.removed} />
      </button>
      {file.conflict && <p className={styles.note}>{file.conflict}</p>}
      {open && file.change === 'renamed' && <p className={styles.note}>Was {file.oldPath}</p>}
      {open && file.omitted && <p className={styles.note}>{OMITTED[file.omitted]}</p>}
      {open && !file.omitted && !file.patch && <p className={styles.note}>No lines changed.</p>}
      {open && file.patch && <DiffLines path={file.path} patch={file.patch} {...commenting} />}
    </div>
  );
}

/** Comments on lines that the diff does not show, as after the branch has changed. */
function Elsewhere({
  files,
  comments = [],
  onCommentsChange,
}: { files: FileDiff[] } & Commenting): ReactNode {
  const strays = [...Map.groupBy(comments, ({ path }) => path)].flatMap(([path, own]) => {
    const lines = parsePatch(files.find((file) => file.path === path)?.patch ?? '');
    return own.filter((comment) => indexOfComment(lines, comment) < 0);
  });
  const remover = (comment: LineComment): (() => void) | undefined =>
    onCommentsChange && comment.by === undefined
      ? () => onCommentsChange(comments.filter((other) => other !== comment))
      : undefined;
  return (
    strays.length > 0 && (
      <div className={styles.file} role="group" aria-label="Comments on other lines">
        <p className={styles.note}>On lines that are not in this diff:</p>
        {strays.map((comment, at) => (
          <LineRemark key={at} comment={comment} withPlace onDelete={remover(comment)} />
        ))}
      </div>
    )
  );
}

/** With `onCommentsChange`, the user can comment on lines. */
export function DiffView({ files, ...commenting }: { files: FileDiff[] } & Commenting): ReactNode {
  const [shown, setShown] = useState(FILES_AT_ONCE);
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());

  const byDefault = startsOpen(files);
  const listed = files.slice(0, shown);
  const commented = new Set(commenting.comments?.map(({ path }) => path));
  const open = listed.map(
    ({ path }, index) => toggled.get(path) ?? (commented.has(path) || byDefault[index] === true),
  );
  const anyOpen = open.includes(true);
  const total = (side: 'added' | 'removed'): number =>
    files.reduce((sum, file) => sum + file[side], 0);

  return (
    <div className={styles.diff}>
      {files.length === 0 && <p className="muted">No files changed.</p>}
      <Elsewhere files={files} {...commenting} />
      {files.length > 1 && (
        <div className={styles.summary}>
          {plural(files.length, 'file')}
          <DiffStat added={total('added')} removed={total('removed')} />
          <Button
            variant="ghost"
            size="small"
            onClick={() =>
              setToggled(new Map(anyOpen ? files.map(({ path }) => [path, false]) : []))
            }
            disabled={!anyOpen && !byDefault.includes(true)}
          >
            {anyOpen ? 'Fold all' : 'Unfold'}
          </Button>
        </div>
      )}
      {listed.map((file, index) => (
        <File
          key={file.path}
          file={file}
          open={open[index] ?? false}
          onToggle={() => setToggled(new Map(toggled).set(file.path, !open[index]))}
          {...commenting}
        />
      ))}
      {files.length > shown && (
        <Button onClick={() => setShown(shown + FILES_AT_ONCE)}>
          Show more files ({files.length - shown} left)
        </Button>
      )}
    </div>
  );
}
