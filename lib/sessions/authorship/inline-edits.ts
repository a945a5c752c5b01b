// The changes that a sed or Perl substitution or a short Python or JavaScript program spells out in full.
import type { FileChange } from '../../agents/contract/conversation.ts';
import { parseOptions } from '../../shell/options.ts';

const ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\\n]|\\.)+/)`;
/** Each follows the one before it, so that the text of another command is not taken for one. */
const SUBSTITUTIONS = new RegExp(
  String.raw`\s*(?:${ADDRESS}(?:,${ADDRESS})? *)?s([^\w\s\\])((?:(?!\1)[^\\\n]|\\.)+)\1((?:(?!\1)[^\\\n]|\\.)*)\1(g?) *(?:[;\n]|$)`,
  'gy',
);
const WHOLE_LINE = /^\^[^|]*\.\*\$?$/;

/** What a backslash makes plain, and what has a meaning without one. */
const DIALECTS = {
  basic: { escaped: /\\[n/.*[\]$^&\\#]/g, inPattern: /[*[^$]/, inReplacement: /&/ },
  extended: { escaped: /\\[n/.*[\]$^&\\#(){}+?|]/g, inPattern: /[*[^$(){+?|]/, inReplacement: /&/ },
  perl: { escaped: /\\[n\W]/g, inPattern: /[*[^$(){+?|@]/, inReplacement: /[$@]/ },
};

function substitutionsIn(script: string, dialect: keyof typeof DIALECTS): FileChange[] {
  const { escaped, inPattern, inReplacement } = DIALECTS[dialect];
  /** Undefined unless it stands for just one text. */
  function literal(typed: string, special: RegExp): string | undefined {
    const rest = typed.replace(escaped, '');
    if (rest.includes('\\') || special.test(rest)) return undefined;
    return typed.replace(/\\(.)/g, (_, character: string) => (character === 'n' ? '\n' : character));
  }
  return [...script.matchAll(SUBSTITUTIONS)].flatMap(([, , pattern = '', replacement = '', flag]) => {
    // What a whole line becomes is known, whatever it was.
    const before = WHOLE_LINE.test(pattern)
      ? pattern
      : literal(pattern.replace(/^\^|(?<!\\)\$$/g, ''), inPattern);
    const after = literal(replacement, inReplacement);
    return before && after !== undefined
      ? [{ kind: 'replace', before, after, everywhere: flag === 'g' }]
      : [];
  });
}

export function changesBySed(args: string[]): FileChange[] {
  // BSD's sed takes an empty suffix as a word of its own.
  const options = parseOptions(
    args.filter((word) => word !== ''),
    { valued: '-e -f --expression --file', attached: '-i' },
  );
  const scripts = options.has('-e --expression')
    ? options.values('-e --expression')
    : options.operands.slice(0, 1);
  const dialect = options.has('-E -r --regexp-extended') ? 'extended' : 'basic';
  return scripts.flatMap((script) => substitutionsIn(script, dialect));
}

export const changesByPerl = (args: string[]): FileChange[] =>
  parseOptions(args, { valued: '-e -E', attached: '-i -I -M' })
    .values('-e -E')
    .flatMap((script) => substitutionsIn(script, 'perl'));

const COMMENT_OR_STRING =
  /(?<!\S)(?:#|\/\/).*|(\b[a-z]{1,2})?("""[^]*?"""|'''[^]*?'''|`(?:\\[^]|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/g;
const OPERAND = String.raw`\s*("\d+"|\w+)\s*`;
const REPLACEMENT = new RegExp(String.raw`\.replace(All)?\(${OPERAND},${OPERAND}[,)]`, 'g');
const WHOLE_TEXT = new RegExp(
  String.raw`(?:(?<!std\w+)\.write(?:_text)?\(|\bwriteFileSync\(${OPERAND},)${OPERAND}[,)]`,
  'g',
);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\n': '' };

function valueOf(quoted: string, prefix = ''): string | undefined {
  const text = /^("""|''')/.test(quoted) ? quoted.slice(3, -3) : quoted.slice(1, -1);
  if (prefix === 'r') return text;
  if (prefix !== '' || (quoted.startsWith('`') && text.includes('${'))) return undefined;
  return text.replace(/\\([nt\n\\'"`])/g, (_, character: string) => ESCAPES[character] ?? character);
}

/** For a program that writes one file. */
export function changesByCode(source: string): FileChange[] {
  const strings: (string | undefined)[] = [];
  const code = source.replace(
    COMMENT_OR_STRING,
    (_, prefix: string | undefined, quoted: string | undefined) =>
      quoted === undefined ? '' : `"${strings.push(valueOf(quoted, prefix)) - 1}"`,
  );
  /** A string, or a variable that was last set to one. */
  function literal(operand: string, at: number): string | undefined {
    const settings = code.slice(0, at).matchAll(new RegExp(String.raw`\b${operand} *(\+?=[^;\n]*)`, 'g'));
    const value = operand.startsWith('"') ? operand : [...settings].at(-1)?.[1];
    return strings[Number(/^=? *"(\d+)" *$/.exec(value ?? '')?.[1])];
  }
  const written = [...code.matchAll(WHOLE_TEXT)].flatMap(
    ({ 2: operand = '', index }) => literal(operand, index) ?? [],
  );
  if (written.length > 0) return [{ kind: 'write', text: written.join('') }];
  return [...code.matchAll(REPLACEMENT)].flatMap(({ 1: all, 2: from = '', 3: to = '', index }) => {
    const [before, after] = [literal(from, index), literal(to, index)];
    return before && after !== undefined
      ? [{ kind: 'replace', before, after, everywhere: all !== undefined }]
      : [];
  });
}
