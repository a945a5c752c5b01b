// Programs whose output may become a path, through `$(...)`, `xargs` or `read`.
import { basename, dirname } from 'node:path';
import { type Invocation, kindOf, namesIn, type Program, resolvePath, write } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { assign, flowOf } from '../state.ts';
import { asLines, byName, isKnown, linesOf, SOME_FILE, UNKNOWN } from '../text.ts';
import { awk as editWithAwk } from './writers.ts';

/** Undefined stands for output that is not known. */
type Printer = (call: Invocation) => string | string[] | undefined;

const printer =
  (print: Printer, succeeds?: true): Program =>
  (call) => {
    call.scope.print(() => {
      const output = print(call) ?? UNKNOWN;
      return typeof output === 'string' ? output : asLines(output);
    });
    return flowOf(call.state, succeeds);
  };

const unescape = (text: string): string => text.replace(/\\[n0]/g, '\n').replace(/\\./g, UNKNOWN);

const echo: Printer = ({ args }) => {
  const [flags = ''] = /^-[neE]+$/.exec(args[0] ?? '') ?? [];
  const text = args.slice(flags ? 1 : 0).join(' ');
  return (flags.includes('e') ? unescape(text) : text) + (flags.includes('n') ? '' : '\n');
};

const printf: Printer = ({ args: [format = '', ...values] }) => {
  if (/%[^s]/.test(format)) return undefined;
  let output = '';
  do output += unescape(format).replace(/%s/g, () => values.shift() ?? '');
  while (values.length > 0 && format.includes('%s'));
  return output;
};

const pathPrinter =
  (change: (path: string, call: Invocation) => string | undefined): Printer =>
  (call) => {
    const [path, other] = parseOptions(call.args).operands;
    const changed =
      path === undefined || other !== undefined || path.includes(UNKNOWN) ? undefined : change(path, call);
    return changed === undefined ? undefined : [changed];
  };

const ls: Printer = (call) => {
  const options = parseOptions(call.args);
  if (call.args.some((word) => /^-.*[^1dA]/.test(word))) return undefined;
  const { operands } = options;
  const [folder = '.'] = operands;
  if (options.has('-d') || (operands.length > 0 && operands.every((path) => kindOf(call, path) === 'file')))
    return operands;
  if (operands.length > 1 || kindOf(call, folder) !== 'folder' || call.scope.tracer.disturbed)
    return undefined;
  return namesIn(call, folder)
    .filter((name) => options.has('-A') || !name.startsWith('.'))
    .sort();
};

/** Lines of the input, if the program reads no file and all of them are known. */
function inputLines(call: Invocation, files: string[]): string[] | undefined {
  const text = files.length === 0 ? call.scope.input() : UNKNOWN;
  return text.includes(UNKNOWN) ? undefined : linesOf(text);
}

const grep: Printer = (call) => {
  const options = parseOptions(call.args, {
    valued: '-e -f -m -A -B -C -g -t -T --include --exclude --exclude-dir --glob --type',
  });
  const [pattern = '', ...rest] = options.operands;
  const files = options.has('-e -f --files') ? options.operands : rest;
  if (options.has('-l -L --files-with-matches --files')) {
    if (files.length === 0) return call.name === 'rg' || options.has('-r -R') ? [SOME_FILE] : undefined;
    return files.map((path) => (kindOf(call, path) === 'folder' ? `${path}/${SOME_FILE}` : path));
  }
  if (!/^\^?[\w /-]+$/.test(pattern) || call.args.some((word) => /^-[^v]|^-v./.test(word))) return undefined;
  const matches = (line: string): boolean =>
    pattern.startsWith('^') ? line.startsWith(pattern.slice(1)) : line.includes(pattern);
  return inputLines(call, files)?.filter((line) => !isKnown(line) || matches(line) !== options.has('-v'));
};

const head: Printer = (call) => {
  const [, count] = /^-(?:n ?)?(\d+)$/.exec(call.args.join(' ')) ?? [];
  return count === undefined ? undefined : inputLines(call, [])?.slice(0, Number(count));
};

const field = (
  call: Invocation,
  separator: string | RegExp,
  number: string | undefined,
): string[] | undefined =>
  number === undefined
    ? undefined
    : inputLines(call, [])?.map((line) => line.split(separator)[Number(number) - 1] ?? '');

const awk: Printer = (call) => {
  const [, firstOnly, number] = /^(NR ?== ?1)? ?\{ ?print \$([1-9]) ?\}$/.exec(call.args.join(' ')) ?? [];
  return field(call, /\s+/, number)?.slice(0, firstOnly ? 1 : undefined);
};

const cut: Printer = (call) => {
  const options = parseOptions(call.args, { valued: '-d -f' });
  const number = options.operands.length === 0 ? /^\d$/.exec(options.value('-f') ?? '')?.[0] : undefined;
  return field(call, options.value('-d') ?? '\t', number);
};

const sort: Program = (call) => {
  const output = parseOptions(call.args, { valued: '-o -k -t -S -T --output' }).value('-o --output');
  if (output !== undefined) write(call, output);
  return printer(() => (/^(-u)?$/.test(call.args.join('')) ? inputLines(call, [])?.sort() : undefined))(call);
};

export const PRINTERS = byName<Program>({
  echo: printer(echo, true),
  printf: (call) => {
    const [flag, name = ''] = call.args;
    return flag === '-v' ? flowOf(assign(call.state, name, [UNKNOWN])) : printer(printf, true)(call);
  },
  pwd: printer(
    (call) => [call.args.includes('-P') ? (resolvePath(call, '.') ?? UNKNOWN) : call.state.cwd],
    true,
  ),
  cat: printer(({ args, scope }) => (args.length === 0 ? scope.input() : undefined)),
  dirname: printer(pathPrinter(dirname)),
  basename: printer(pathPrinter((path) => basename(path))),
  'realpath readlink': printer(
    pathPrinter((path, call) => {
      const resolves =
        call.name === 'realpath' ? call.args.length === 1 : /^-[fem]$/.test(call.args[0] ?? '');
      return resolves ? resolvePath(call, path) : undefined;
    }),
  ),
  awk: (call) => {
    editWithAwk(call);
    return printer(awk)(call);
  },
  ls: printer(ls),
  'grep egrep rg': printer(grep),
  head: printer(head),
  cut: printer(cut),
  sort,
});
