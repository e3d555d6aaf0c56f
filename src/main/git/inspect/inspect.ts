import { failedWith, KumikiError, messageOf } from '../../../shared/errors';
import type { Inspection } from '../../../shared/git/worktree';
import { sha256 } from '../../lib/digest';
import { operationIn } from '../worktree/admin';
import { canonical } from '../paths';
import type { Repository } from '../repository';
import { inspectCommits } from './commits';
import { inspectFiles } from './files';
import { identifyWorktree, refuse, type Subject } from './identity';
import { inspectModules } from './modules';
import { inspectPrograms } from './programs';
import { findingOf, type Risk } from './risk';

/** What the caller knows that git does not. */
export interface InspectionPolicy {
  /** Why a worktree must stay, such as a teammate at work in it. */
  objection?: (path: string) => Promise<string | undefined>;
  /** Branches that never go with a worktree. */
  keepBranch?: (name: string) => boolean;
}

/** An inspection, with what a removal needs of it. */
export interface Inspected extends Subject {
  inspection: Inspection & { verdict: 'safe' | 'at-risk' };
  named: string[];
  tip?: string;
}

/** Changes nothing and runs no hook. Whatever cannot be read is a refusal, never "clean". */
export async function inspectWorktree(
  repo: Repository,
  place: string,
  policy: InspectionPolicy = {},
): Promise<Inspection> {
  const path = await canonical(place);
  try {
    return (await inspectOrRefuse(repo, path, policy)).inspection;
  } catch (error) {
    return refusal(path, messageOf(error));
  }
}

export function refusal(path: string, text: string): Inspection {
  const findings = [{ kind: 'refusal' as const, text, items: [], count: 0 }];
  return { path, verdict: 'refuse', findings, digest: '' };
}

/** Throws the reason for a refusal. `path` is canonical. */
export async function inspectOrRefuse(
  repo: Repository,
  path: string,
  policy: InspectionPolicy,
): Promise<Inspected> {
  try {
    const objection = await policy.objection?.(path);
    if (objection) refuse(objection);
    const subject = await identifyWorktree(repo, path, policy.keepBranch ?? (() => false));
    const [files, { risks, named, tip }, operation, programs] = await Promise.all([
      inspectFiles(subject),
      inspectCommits(repo, subject),
      operationIn(subject.admin),
      inspectPrograms(path),
    ]);
    const underWay: Risk[] = operation
      ? [{ kind: 'operation', text: `A ${operation} is under way.`, items: [] }]
      : [];
    const modules = await inspectModules(repo, subject, files.embedded);
    const all = [...programs, ...underWay, ...files.risks, ...risks, ...modules];
    return { ...subject, named, tip, inspection: summarize(subject, tip, all) };
  } catch (cause) {
    if (failedWith(cause, 'refused')) throw cause;
    throw new KumikiError('refused', `Its state cannot be read. ${messageOf(cause)}`, { cause });
  }
}

function summarize(
  subject: Subject,
  tip: string | undefined,
  risks: Risk[],
): Inspected['inspection'] {
  const deletes = tip && !subject.keepsBranch ? subject.branch : undefined;
  return {
    path: subject.path,
    verdict: risks.length > 0 ? 'at-risk' : 'safe',
    findings: risks.map(findingOf),
    deletes,
    digest: sha256(JSON.stringify([subject.path, subject.head, deletes, risks])),
  };
}
