/** One name, or all from `first` to `last`. */
export interface Reference {
  first: string;
  last?: string;
}

/** "T014 depends on T012, T013", or "blocks T015". */
export interface Statement {
  /** The words before the verb. */
  subject: string;
  /** Whether the subject waits for the object, or the object for the subject. */
  subjectWaits: boolean;
  /** The words after the verb. */
  object: string;
  /** The verb is about dependencies whatever follows it, which "after" and "needs" are not. */
  isCertain: boolean;
}

const ID = String.raw`[A-Z]{1,8}-?\d{1,6}(?:\.\d+)*[a-z]?`;
const NUMBER = String.raw`\d{1,6}(?:\.\d+)*`;
const NOUN = String.raw`(?:(?:[Tt]asks?|[Ss]teps?)\s+#?|#)`;
const THROUGH = String.raw`\s*(?:-|–|—|\.\.|to|through)\s*`;

const LABEL = new RegExp(
  String.raw`^(?:\[P\]\s*)?[*_[(]*${NOUN}?(${ID}|${NUMBER})(?![\p{L}\p{N}-])`,
  'u',
);
const REFERENCE = new RegExp(
  String.raw`(?<![\w./-])(${ID}|${NUMBER})(?:${THROUGH}(${ID}|${NUMBER}))?(?![\w/]|\.\w)`,
  'g',
);
/** Text that is numbers of tasks and nothing else, so "depends on 3 services" is not. */
const ONLY_NUMBERS = new RegExp(
  String.raw`^[\s:(]*(?:(?:${NOUN}?${NUMBER}(?![\d.]\d)|and|to|through|[,&–—.-])\s*)+(?:\(|\)|$)`,
);
const NAMED_NUMBERS = new RegExp(
  String.raw`${NOUN}${NUMBER}(?:(?:,\s*|,?\s+and\s+|${THROUGH})${NUMBER})*`,
  'g',
);

const VERB =
  /(?<!\w)(?:(?<waits>depend(?:s|ent)? (?:up)?on|blocked by|waits? (?:for|on)|(?:depends|dependency|dependencies|deps|prerequisites?)(?=\s*:))|(?<blocks>blocks)|(?<after>after|requires?|needs?)|(?<before>before|block))(?!\w)/gi;
const NEGATION = /(?:\b(?:no|not|never|without)|n['’]t)\s+(?:\w+\s+)?$/i;
const END_OF_CLAUSE = /;|\.\s|\s[-–—]\s(?![A-Z]{0,8}-?\d)/;
/** No statement is longer, and the patterns above need not be quick on a longer text. */
const MOST_CHARACTERS = 1000;

/** What a task's title calls it: `T001`, `2.1`, `Task 3`. */
export function labelOf(title: string): string | undefined {
  return LABEL.exec(title)?.[1];
}

/** The tasks that `words` name. A bare number counts only with `bareNumbers`, and among no other words. */
export function referencesIn(words: string, bareNumbers: boolean): Reference[] {
  const read = (text: string): Reference[] =>
    Array.from(text.matchAll(REFERENCE), ([, first = '', last]) => ({ first, last }));
  const numbers =
    (bareNumbers ? ONLY_NUMBERS.exec(words)?.[0] : undefined) ??
    words.match(NAMED_NUMBERS)?.join(' ') ??
    '';
  return [...read(words).filter(({ first }) => /^\D/.test(first)), ...read(numbers)];
}

/** What one line says about order. Emphasis is passed over, and so is a negated verb. */
export function statementsIn(line: string): Statement[] {
  return line
    .replace(/[*`]|(?<!\w)_+|_(?!\w)/g, '')
    .split(END_OF_CLAUSE)
    .flatMap((clause) => {
      const verbs = [...clause.matchAll(VERB)];
      // Between two verbs, the last comma parts the first one's object from the next one's subject.
      const gaps = [0, ...verbs.map((verb) => verb.index + verb[0].length)].map((from, at) =>
        clause.slice(from, verbs[at]?.index),
      );
      const parted = gaps.map((gap, at): [string, string] => {
        if (at === 0 || at === verbs.length) return [gap, gap];
        const comma = gap.lastIndexOf(',');
        return comma < 0 ? [gap, ''] : [gap.slice(0, comma), gap.slice(comma + 1)];
      });
      return verbs.flatMap(({ groups = {} }, at) => {
        const subject = (parted[at]?.[1] ?? '').slice(-MOST_CHARACTERS);
        if (NEGATION.test((gaps[at] ?? '').slice(-MOST_CHARACTERS))) return [];
        return {
          subject,
          object: (parted[at + 1]?.[0] ?? '').slice(0, MOST_CHARACTERS),
          subjectWaits: Boolean(groups.waits ?? groups.after),
          isCertain: Boolean(groups.waits ?? groups.blocks),
        };
      });
    });
}
