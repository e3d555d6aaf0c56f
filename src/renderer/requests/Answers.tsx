import { type ReactNode, useState } from 'react';
import { hostOf } from '../../shared/hosts/host-teams';
import {
  type Answer,
  grantOfferedBy,
  isGrantOffer,
  offerVerb,
  type RequestOf,
} from '../../shared/request';
import { Composer } from '../chat/Composer';
import { showSettings } from '../settings/open';
import { callApi } from '../state/bridge';
import { showTeamSettings } from '../teams/open';
import { isSendKey } from '../chat/Composer';
import { Input, Select } from '../ui/controls/Field';
import { MODE_LABELS } from '../ui/format';
import { attempt } from '../ui/overlays/toast';
import { useLoad } from '../ui/hooks/useLoad';
import styles from './Card.module.css';
import { Choice } from './Choice';
import { kindOf } from './kinds';
import { type AnswerProps, RequestVerdict } from './RequestVerdict';

const WORKING_MODES = ['default', 'acceptEdits', 'bypassPermissions'] as const;

function PlanAnswer(props: AnswerProps<RequestOf<'plan_approval'>>): ReactNode {
  const { data: view, loading } = useLoad('team.show', { team: props.team });
  const [chosen, setChosen] = useState<Answer['permissionMode']>();
  const own = view?.members.find(({ name }) => name === props.request.sender)?.mode;
  const usual = [own, view?.options?.mode].find((it) => it !== undefined && it !== 'plan');
  const mode = chosen ?? usual ?? 'acceptEdits';
  return (
    <>
      <label className={styles.setting}>
        Carry it out in
        <Select
          value={mode}
          onChange={({ target }) => setChosen(WORKING_MODES.find((it) => it === target.value))}
        >
          {WORKING_MODES.map((option) => (
            <option key={option} value={option}>
              {MODE_LABELS[option]}
            </option>
          ))}
        </Select>
      </label>
      {mode === 'bypassPermissions' && (
        <p className="small">It will run any command without asking, outside the sandbox.</p>
      )}
      <RequestVerdict {...props} approval={loading ? null : { permissionMode: mode }} />
    </>
  );
}

function BudgetAnswer(props: AnswerProps<RequestOf<'budget'>>): ReactNode {
  const { spent, budget } = props.request.payload;
  const [typed, setTyped] = useState((Math.ceil((spent + budget) * 100) / 100).toFixed(2));
  const isEnough = Number(typed) > spent;
  return (
    <>
      <label className={styles.setting}>
        New budget, in US dollars
        <Input
          type="number"
          min={0}
          step="any"
          value={typed}
          aria-invalid={!isEnough}
          onKeyDown={(event) => {
            if (!isSendKey(event) || !isEnough) return;
            props.answering.run(() => props.send({ approve: true, budget: Number(typed) }));
          }}
          onChange={(event) => setTyped(event.target.value)}
        />
      </label>
      {!isEnough && <p className="small">It must be more than what is spent.</p>}
      <RequestVerdict {...props} approval={isEnough ? { budget: Number(typed) } : null} />
    </>
  );
}

function QuestionAnswer(props: AnswerProps<RequestOf<'question'>>): ReactNode {
  const { request, answering, send } = props;
  const options = request.payload.options ?? [];
  const answer = (given: Answer): void => answering.run(() => send(given));
  return (
    <>
      {options.length > 0 && (
        <div className={styles.options}>
          {options.map((option, index) => (
            <Choice
              key={index}
              keys={index < 9 ? String(index + 1) : undefined}
              answering={answering}
              onClick={() => answer({ approve: true, feedback: option })}
            >
              {option}
            </Choice>
          ))}
        </div>
      )}
      <Composer
        place={[request.id, 'answer']}
        label={options.length > 0 ? 'Answer in your own words' : 'Your answer'}
        onSend={(feedback) => send({ approve: true, feedback })}
      />
      <div className={styles.choices}>
        <Choice
          variant="ghost"
          keys="R"
          answering={answering}
          onClick={() => answer({ approve: false })}
        >
          {kindOf(request).reject[0]}
        </Choice>
      </div>
    </>
  );
}

/** The ways to answer a pending request. */
export function Answers(props: AnswerProps): ReactNode {
  const { team, request, answering, send } = props;
  const grant = grantOfferedBy(request);
  const verb = offerVerb(request);
  const approving = (label: string, answer: Partial<Answer>, keys?: string): ReactNode => (
    <Choice
      keys={keys}
      answering={answering}
      onClick={() => answering.run(() => send({ approve: true, ...answer }))}
    >
      {label}
    </Choice>
  );
  const forRepository = verb && approving(`${verb} for this repository`, { remember: true });
  switch (request.type) {
    case 'plan_approval':
      return <PlanAnswer {...props} request={request} />;
    case 'budget':
      if (request.payload.unpricedCalls) return <RequestVerdict {...props} />;
      return <BudgetAnswer {...props} request={request} />;
    case 'question':
      return <QuestionAnswer {...props} request={request} />;
    case 'permission':
      return (
        <RequestVerdict {...props}>
          {(request.payload.rules.length > 0 || (grant && !isGrantOffer(request))) &&
            approving('Always allow', { always: true }, 'Shift+A')}
          {forRepository}
        </RequestVerdict>
      );
    case 'broken_check':
      return (
        <RequestVerdict {...props} approval={verb && { accept: true }}>
          {forRepository}
          {verb && approving('Only check again', {})}
          <Choice onClick={() => attempt(callApi('team.show', { team }).then(showTeamSettings))}>
            Change the check…
          </Choice>
        </RequestVerdict>
      );
    case 'account':
      return (
        <RequestVerdict {...props}>
          <Choice onClick={() => showSettings('Account', hostOf(team))}>Open settings</Choice>
        </RequestVerdict>
      );
    default:
      return <RequestVerdict {...props} />;
  }
}
