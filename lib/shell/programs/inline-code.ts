// Python and JavaScript that a command line holds. Only a plain call on a literal path is recognised.
import { type Invocation, type Program, remove, write } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { inSubshell } from '../scope.ts';
import { byName, isKnown, UNKNOWN } from '../text.ts';
import { runsUnseen } from '../unseen.ts';
import { venvOf, withVenv } from '../venv.ts';
import { COPIERS } from './copies.ts';

const MAX_CODE = 64 * 1024;
const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
/** A numbered string, or a variable. */
const PATH = String.raw`\s*("\d+"|\w+)\s*`;
const TWO_PATHS = String.raw`\(${PATH},${PATH}[,)]`;

interface Language {
  /** The option that takes the code. */
  code: string;
  stringsAndComments: RegExp;
  /** Each captures a path. `"w"` stands for any mode that writes. */
  writes: string[];
  deletes: string[];
  /** Each captures a source and a destination, and does what these words do. */
  transfers: [pattern: string, words: string][];
}

const PYTHON: Language = {
  code: '-c',
  stringsAndComments: new RegExp(String.raw`#.*|"""[^]*?"""|'''[^]*?'''|${QUOTED}`, 'g'),
  writes: [
    String.raw`(?<![.\w])open\(${PATH},\s*(?:mode\s*=\s*)?"w"`,
    String.raw`(?<![.\w"])${PATH}\.write_(?:text|bytes)\(`,
  ],
  deletes: [
    String.raw`\b(?:os\.remove|os\.unlink|shutil\.rmtree)\(${PATH}[,)]`,
    String.raw`(?<![.\w"])${PATH}\.unlink\(`,
  ],
  transfers: [
    [String.raw`\bshutil\.copy(?:2|file)?${TWO_PATHS}`, 'cp'],
    [String.raw`\bshutil\.copytree${TWO_PATHS}`, 'cp -rT'],
    [String.raw`\bshutil\.move${TWO_PATHS}`, 'mv'],
    [String.raw`\bos\.(?:rename|replace)${TWO_PATHS}`, 'mv -T'],
  ],
};

const JAVASCRIPT: Language = {
  code: '-e -p --eval --print',
  stringsAndComments: new RegExp(String.raw`//.*|/\*[^]*?\*/|\x60[^\x60]*\x60|${QUOTED}`, 'g'),
  writes: [String.raw`\b(?:writeFile|appendFile)(?:Sync)?\(${PATH},`],
  deletes: [String.raw`\b(?:rmSync|unlinkSync)\(${PATH}[,)]`],
  transfers: [
    [String.raw`\b(?:copyFile|cp)Sync${TWO_PATHS}`, 'cp -rT'],
    [String.raw`\brenameSync${TWO_PATHS}`, 'mv -T'],
  ],
};

function scan(outer: Invocation, language: Language, source: string): void {
  const strings: string[] = [];
  // Strings are numbered and comments dropped, so that text about a call is not taken for one.
  const code = source
    .replace(language.stringsAndComments, (text) => {
      if (/^[#/]/.test(text)) return '';
      if (/^.[wax][b+t]*.$/.test(text)) return '"w"';
      return `"${strings.push(/[\\{]|^"""|^'''/.test(text) ? UNKNOWN : text.slice(1, -1)) - 1}"`;
    })
    .replace(/\s{2,}/g, (space) => (space.includes('\n') ? '\n' : ' '))
    .replace(/(?:pathlib\.)?\bPath\(("\d+"|\w+)\)/g, '$1');
  const call = /\bchdir\b/.test(code) ? { ...outer, state: { ...outer.state, cwd: UNKNOWN } } : outer;
  // Each lookup reads the whole code, so it is made once for a variable.
  const variables = new Map<string, string | undefined>();
  const literalOf = (token: string): string | undefined => {
    if (token.startsWith('"')) return strings[Number(token.slice(1, -1))];
    if (variables.has(token)) return variables.get(token);
    const bindings = code.match(
      new RegExp(String.raw`\b${token} ?\+?=(?!=)|\b(?:for|as|def)\b[^:\n]{0,80}\b${token}\b(?![.(,)])`, 'g'),
    );
    const value = new RegExp(String.raw`\b${token} ?= ?("\d+") ?(?:[;,\n]|$)`).exec(code)?.[1];
    const literal = bindings?.length === 1 && value ? literalOf(value) : undefined;
    variables.set(token, literal);
    return literal;
  };
  for (const [patterns, action] of [
    [language.writes, write],
    [language.deletes, remove],
  ] as const) {
    const tokens = patterns.flatMap((pattern) =>
      [...code.matchAll(new RegExp(pattern, 'g'))].map(([, token]) => token),
    );
    for (const token of new Set(tokens)) {
      const path = literalOf(token ?? '');
      if (path !== undefined && isKnown(path)) action(call, path);
    }
  }
  for (const [pattern, words] of language.transfers) {
    const [name = '', ...flags] = words.split(' ');
    for (const [, ...tokens] of code.matchAll(new RegExp(pattern, 'g'))) {
      const paths = tokens.map((token) => literalOf(token) ?? UNKNOWN);
      COPIERS[name]?.({ ...call, name, args: [...flags, '--', ...paths] });
    }
  }
}

const interpreter =
  (language: Language): Program =>
  (call) => {
    if (language === PYTHON && call.args[0] === '-m') {
      // A module runs in its interpreter's venv.
      const state = withVenv(call.state, venvOf(call, call.typed)?.typed);
      return inSubshell(call.state, call.scope, (scope) => call.run(call.args.slice(1), state, scope));
    }
    const options = parseOptions(call.args, {
      valued: `${language.code} -r -W -X --require --import`,
      ordered: true,
    });
    const { disk } = call.scope.tracer;
    const [file = '-'] = options.operands;
    // A stored program is not read: which of its calls run depends on its arguments.
    const code =
      options.value(language.code) ??
      (file === '-' ? call.scope.input() : disk?.readWritten(call.state.cwd, file));
    runsUnseen(call, code);
    return disk && code && code.length <= MAX_CODE ? scan(call, language, code) : undefined;
  };

export const INTERPRETERS = byName<Program>({
  python: interpreter(PYTHON),
  'node tsx': interpreter(JAVASCRIPT),
});
