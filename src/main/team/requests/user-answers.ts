/** What the user has said in answer to requests, for a model that did not read those calls' results. */
import { commentLines } from '../../../shared/git/comments';
import { USER } from '../../../shared/names';
import { requestTitle, type Request } from '../../../shared/request';
import { cutMiddle, paragraphs } from '../../lib/text';

const ASKED_CHARACTERS = 400;
const ANSWER_CHARACTERS = 3000;
const ALL_CHARACTERS = 6000;

const cut = (text: string, length: number): string => cutMiddle(text, length, 'Cut here.');

function askedIn(request: Request): string {
  if (request.type === 'question') return request.payload.question;
  if (request.type !== 'permission') return requestTitle(request);
  return `${requestTitle(request)}: ${JSON.stringify(request.payload.input)}`;
}

function answerTo(request: Request): string | [] {
  const { answer, type } = request;
  if (answer?.by !== USER) return [];
  const words = paragraphs(answer.feedback, ...commentLines(answer.comments));
  // A bare yes to anything but a question was for that once.
  if (!words && answer.approve && type !== 'question') return [];
  const said = !answer.approve ? 'said no' : words && type === 'question' ? 'answered' : 'said yes';
  const asked = JSON.stringify(cut(askedIn(request), ASKED_CHARACTERS));
  return `Asked: ${asked}\nThe user ${said}${words ? `: ${cut(words, ANSWER_CHARACTERS)}` : '.'}`;
}

/** The newest, as far as they fit. Empty if there are none. */
export function userAnswers(requests: Request[]): string {
  let room = ALL_CHARACTERS;
  const newestFirst = requests.flatMap(answerTo).reverse();
  return paragraphs(...newestFirst.filter(({ length }) => (room -= length) >= 0).reverse());
}
