import type { ReactNode } from 'react';
import { plural } from '../../../shared/format';
import { progressOf, type Task } from '../../../shared/task';
import { Badge } from '../../ui/Badge';
import { LineRemark } from '../../ui/diff/LineNote';
import { PanelSection } from './PanelSection';

/** What the reviewer said of the task, round by round. */
export function AgentReviews({ task }: { task: Task }): ReactNode {
  const { agentReviews = [] } = progressOf(task);
  return agentReviews.map(({ at, summary, findings, failure }, index) => {
    const found = findings.length > 0 ? plural(findings.length, 'finding') : undefined;
    const objection = failure === undefined ? found : 'Failed';
    return (
      <PanelSection
        key={at}
        title={agentReviews.length > 1 ? `Review ${index + 1}` : 'Review'}
        summary={
          <Badge tone={objection ? 'danger' : 'success'}>{objection ?? 'No findings'}</Badge>
        }
      >
        {(failure ?? summary) && <p className="muted">{failure ?? summary}</p>}
        {findings.map((finding, place) => (
          <LineRemark key={place} comment={{ ...finding, by: undefined }} withPlace />
        ))}
      </PanelSection>
    );
  });
}
