// The dispatcher's test of whether the commit check could find anything, so that an ordinary commit starts no Node.
// Patterns are very slow in Apple's grep, so fixed strings first pick the few lines that a pattern is tried on.
import { agents } from '../../agents/index.ts';
import { LARGE_BLOB } from '../../commits/blobs.ts';
import { REGISTRY_KEYS } from '../../commits/registries.ts';
import { BUNDLE_COMMENT } from '../../formats/bundle-mark.ts';
import { shellWord } from '../../system/text.ts';

const WORD_SETS = agents.flatMap(({ sessions }) => sessions.recognise?.telltales ?? []);

/** A line with one of these needs the check, whatever else it holds. */
const SURE_TEXTS = [
  ...agents.flatMap(({ sessions }) => sessions.recognise?.document?.telltaleLines ?? []),
  ...REGISTRY_KEYS,
  BUNDLE_COMMENT,
];

/** Each text costs a pass over the line, so one stands for all the sets that have a word like "sessionId". */
const textFor = (words: string[]): string =>
  words.some((word) => word.startsWith('session'))
    ? '"session'
    : `"${words.reduce((longest, word) => (word.length > longest.length ? word : longest))}"`;

const TEXTS = [...new Set([...WORD_SETS.map(textFor), ...SURE_TEXTS])].filter(
  (text, _, all) => !all.some((other) => other !== text && text.includes(other)),
);

/** grep has no "and", so this asks for as many of a set's words as the set has. */
const ANY_SET = WORD_SETS.map((words) => `("(${words.join('|')})".*){${words.length}}`).join('|');

const PATTERNS = [
  // A whole JSON object, with the words that an agent's files have.
  `^[^!-~]*[{].*(${ANY_SET})[}][^!-~]*$`,
  ...SURE_TEXTS.map((text) => text.replace(/[\\^$.*+?()[{|]/g, '\\$&')),
];

const asOptions = (texts: string[]): string => texts.map((text) => `-e ${shellWord(text)}`).join(' ');

/** A function of sh. Its argument has the ids of the staged blobs, one on each line. A grep that fails means yes. */
export const MAY_BE_REFUSED = `may_be_refused() {
  # Only the check can read just a part of a large file.
  echo "$1" | git cat-file --batch-check='%(objectsize)' 2>/dev/null | grep -qE '^[0-9]{${String(LARGE_BLOB).length},}$'
  [ $? = 1 ] || return 0
  utf16=$(printf '\\377\\376')
  echo "$1" | git cat-file --batch 2>/dev/null |
    { LC_ALL=C grep -aF -e "$utf16" ${asOptions(TEXTS)} || [ $? = 1 ] || echo "$utf16"; } 2>/dev/null |
    LC_ALL=C grep -aqE -e "^$utf16"'[^!-~]*([{]|$)' ${asOptions(PATTERNS)}
  [ $? != 1 ]
}`;
