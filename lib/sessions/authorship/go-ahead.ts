// A prompt such as "yes do it" says nothing without the request that came before it.

const words = (text: string): Set<string> => new Set(text.split(' '));

/** What starts with one of these answers a question. */
const YES = words('yes yeah yea yep yup y ja oui sí sì sim tak да はい 是 是的 对 네');

const ASSENT = words(
  'ok okay k kk sure alright fine good great perfect right correct exactly agreed agree approved confirmed lgtm ' +
    'sgtm sounds looks seems makes sense cool nice please pls plz thanks thank you go ahead on for do it that this ' +
    "those them so both all of the plan proceed continue carry keep going resume retry try again let's lets now and " +
    'then just apply implement start fix make change changes with as proposed suggested option first second third ' +
    'last one to me next step finish work no nope not why ' +
    'ship commit push idea your suggestion suggestions recommendation recommended a b c d ' +
    'weiter mach machen bitte gut passt vas allez continuer dale vale adelante continúa hazlo por favor ' +
    'давай продолжай ок хорошо 好 好的 可以 行 继续 开始 吧 お願いします 続けて 계속 좋아',
);

/** A longer answer says enough by itself. */
const MOST_WORDS = 12;

export function isGoAhead(prompt: string): boolean {
  const text = prompt
    .slice(0, 500)
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/\b(option|plan) \w\b/, '$1');
  const said = text.match(/[\p{L}\p{M}\p{N}']+/gu) ?? [];
  if (said.length > MOST_WORDS || prompt.length > 500) return false;
  return (
    YES.has(said[0] ?? '') || said.every((word) => YES.has(word) || ASSENT.has(word) || /^\d$/.test(word))
  );
}
