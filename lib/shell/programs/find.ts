// `find`. It is run against the disk, since what it deletes or hands on depends on what matches.
import { basename, dirname } from 'node:path';
import { asLines } from '../../system/text.ts';
import { BULKY } from '../disk.ts';
import { inFolder, type Invocation, kindOf, type Program, remove, write } from '../invocation.ts';
import { patternMatcher } from '../patterns.ts';
import { inSubshell, isExhausted } from '../scope.ts';
import { UNKNOWN } from '../text.ts';
import { mayDestroy } from '../unseen.ts';
import { testStats } from './find-stats.ts';
import { commandsFor } from './wrappers.ts';

interface Found {
  path: string;
  type: string;
  depth: number;
  pruned?: boolean;
}

/** Undefined for a test that is not worked out, such as a file's owner. The file then counts as a match. */
type Test = (found: Found) => boolean | undefined;

interface Action {
  words: string[];
  matches: Found[];
}

const MAX_RUNS = 100;
const TYPES: Record<string, string> = { folder: 'd', file: 'f', link: 'l' };
const TAKES_NO_VALUE = /^-(readable|writable|executable|nouser|nogroup|ls|quit|false)$/;
const ALWAYS_TRUE = /^-(true|depth|xdev|mount|follow|noleaf|daystart|a|and)$/;

class Expression {
  readonly actions: Action[] = [];
  readonly depths = { '-mindepth': 0, '-maxdepth': Infinity };
  readonly test: Test;
  readonly #call: Invocation;
  readonly #words: string[];

  constructor(call: Invocation, words: string[]) {
    this.#call = call;
    const hasAction = words.some((word) => /^-(f?print|exec|ok|delete|f?ls)/.test(word));
    this.#words = hasAction ? [...words] : ['(', ...words, ')', '-print'];
    this.test = this.#alternatives();
  }

  #alternatives(): Test {
    const groups: Test[][] = [[]];
    while (this.#words.length > 0 && this.#words[0] !== ')') {
      if (!/^-or?$/.test(this.#words[0] ?? '')) groups.at(-1)?.push(this.#primary());
      else {
        this.#words.shift();
        groups.push([]);
      }
    }
    const all = (tests: Test[], found: Found): boolean | undefined => {
      const answers: (boolean | undefined)[] = [];
      for (const test of tests) if (answers[answers.push(test(found)) - 1] === false) return false;
      return answers.includes(undefined) ? undefined : true;
    };
    return (found) => groups.some((tests) => all(tests, found) !== false);
  }

  #action(words: string[]): Test {
    const action: Action = { words, matches: [] };
    this.actions.push(action);
    return (found) => action.matches.push(found) > 0;
  }

  #primary(): Test {
    const word = this.#words.shift() ?? '';
    if (word === '!' || word === '-not') {
      const test = this.#primary();
      return (found) => {
        const answer = test(found);
        return answer === undefined ? undefined : !answer;
      };
    }
    if (word === '(') {
      const test = this.#alternatives();
      this.#words.shift();
      return test;
    }
    if (/^-(exec|ok)(dir)?$/.test(word)) {
      const end = this.#words.findIndex(
        (next, at) => next === ';' || (next === '+' && this.#words[at - 1] === '{}'),
      );
      return this.#action([word, ...this.#words.splice(0, end + 1)]);
    }
    if (/^-(print0?|delete)$/.test(word)) return this.#action([word]);
    if (/^-(fprint0?|fls)$/.test(word)) return this.#action([word, this.#words.shift() ?? '']);
    if (word === '-prune') return (found) => (found.pruned = true);
    if (ALWAYS_TRUE.test(word)) return () => true;
    if (TAKES_NO_VALUE.test(word)) return () => undefined;
    const value = word === '-empty' ? '' : (this.#words.shift() ?? '');
    if (/^-(empty|newer|mtime|mmin|size)$/.test(word))
      return ({ path }) => testStats(this.#call, path, word, value);
    if (word === '-mindepth' || word === '-maxdepth') {
      this.depths[word] = Number(value);
      return () => true;
    }
    if (word === '-type') return ({ type }) => value.includes(type);
    if (!/^-i?(name|path|wholename)$/.test(word) || value.includes(UNKNOWN)) return () => undefined;
    const fold = (text: string): string => (word.startsWith('-i') ? text.toLowerCase() : text);
    const matches = patternMatcher(fold(value));
    return ({ path }) => matches(fold(/^-i?name$/.test(word) ? basename(path) : path));
  }
}

/** Breadth first, and the bulky folders last. */
function search(call: Invocation, starts: string[], { test, depths }: Expression, follows: boolean): void {
  const first = starts.flatMap((path): Found[] => {
    const type = TYPES[kindOf(call, path, follows) ?? ''];
    return type ? [{ path, type, depth: 0 }] : [];
  });
  const last: Found[] = [];
  for (const queue of [first, last]) {
    for (const found of queue) {
      if (found.depth >= depths['-mindepth']) test(found);
      if (found.type !== 'd' || found.pruned || found.depth >= depths['-maxdepth']) continue;
      for (const entry of call.scope.tracer.disk?.list(call.state.cwd, found.path) ?? []) {
        const type = entry.isDirectory() ? 'd' : entry.isSymbolicLink() ? 'l' : 'f';
        const path = `${found.path.replace(/\/$/, '')}/${entry.name}`;
        (BULKY.test(entry.name) ? last : queue).push({ path, type, depth: found.depth + 1 });
      }
    }
  }
}

function execute(outer: Invocation, [flag = '', ...rest]: string[], paths: string[]): void {
  const words = rest.slice(0, -1);
  const run = (command: string[], { state } = outer): void =>
    void inSubshell(outer.state, outer.scope, (scope) => outer.run(command, state, scope));
  if (flag.endsWith('dir')) {
    for (const path of paths.slice(0, isExhausted(outer.scope) ? 1 : MAX_RUNS)) {
      const name = path === UNKNOWN ? path : `./${basename(path)}`;
      const command = words.map((word) => word.split('{}').join(name));
      run(command, inFolder(outer, path === UNKNOWN ? path : dirname(path)));
    }
    if (paths.length > MAX_RUNS) mayDestroy(outer, paths);
  } else if (rest.at(-1) !== '+') for (const command of commandsFor(outer, words, '{}', paths)) run(command);
  else if (paths.length > 0) run(words.slice(0, -1).concat(paths));
}

export const find: Program = (call) => {
  // BSD's find has more options before the paths than GNU's.
  const flags = call.args.findIndex((word) => !/^-[HLPEXdsxf]+$/.test(word));
  const args = flags === -1 ? [] : call.args.slice(flags);
  const follows = /[HL]/.test(call.args.slice(0, flags).join(''));
  const end = args.findIndex((word) => /^[-(!]/.test(word));
  const named = end === -1 ? args : args.slice(0, end);
  const starts = named.length > 0 ? named : ['.'];
  const words = args.slice(named.length);
  const expression = new Expression(call, words);
  const isPlaced = starts.every((path) => kindOf(call, path) !== undefined);
  let searched = false;
  const pathsOf = ({ matches }: Action): string[] => {
    if (!searched) search(call, starts, expression, follows);
    searched = true;
    return matches.map(({ path }) => path).concat(isPlaced ? [] : UNKNOWN);
  };
  for (const action of expression.actions) {
    const [flag = '', file = ''] = action.words;
    if (flag.startsWith('-print')) call.scope.print(() => asLines(pathsOf(action)));
    else if (flag.startsWith('-f')) write(call, file);
    else if (flag !== '-delete') execute(call, action.words, pathsOf(action));
    // It deletes a folder only if that is empty, so the files tell all.
    else for (const path of pathsOf(action)) if (kindOf(call, path, false) !== 'folder') remove(call, path);
  }
};
