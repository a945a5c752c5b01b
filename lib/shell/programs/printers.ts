// Programs whose output may become a path, through `$(...)`, `xargs` or `read`.
import { basename, dirname } from 'node:path';
import { asLines } from '../../system/text.ts';
import { type Invocation, kindOf, namesIn, type Program, resolvePath, write } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { assign, flowOf } from '../state.ts';
import { byName, fileStream, UNKNOWN } from '../text.ts';
import * as filters from './filters.ts';
import { awk as editWithAwk, sed as editWithSed } from './writers.ts';

/** Undefined stands for output that is not known. */
type Printer = (call: Invocation) => string | string[] | undefined;

const printer =
  (outputOf: Printer, succeeds?: true): Program =>
  (call) => {
    call.scope.print(() => {
      const output = outputOf(call) ?? UNKNOWN;
      return typeof output === 'string' ? output : asLines(output);
    });
    return flowOf(call.state, succeeds);
  };

const ESCAPES: Record<string, string> = { '\\n': '\n', '\\0': '\n', '\\t': '\t', '\\\\': '\\' };

const unescape = (text: string): string => text.replace(/\\./g, (escape) => ESCAPES[escape] ?? UNKNOWN);

const echo: Printer = ({ args, state }) => {
  const [flags = ''] = /^-[neE]+$/.exec(args[0] ?? '') ?? [];
  const text = args.slice(flags ? 1 : 0).join(' ');
  const unescapes = flags.includes('e') || (state.dialect === 'zsh' && !flags.includes('E'));
  return (unescapes ? unescape(text) : text) + (flags.includes('n') ? '' : '\n');
};

/** zsh's own. */
const print: Printer = ({ args }) => {
  const options = parseOptions(args, { ordered: true });
  if (args.some((word) => /^-.*[^rl-]|\\/.test(word))) return undefined;
  return options.has('-l') ? options.operands : [options.operands.join(' ')];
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

const sort: Program = (call) => {
  const output = parseOptions(call.args, { valued: '-o -k -t -S -T --output' }).value('-o --output');
  if (output !== undefined) write(call, output);
  return printer(() => (/^(-u)?$/.test(call.args.join('')) ? filters.inputLines(call)?.sort() : undefined))(
    call,
  );
};

export const PRINTERS = byName<Program>({
  echo: printer(echo, true),
  print: printer(print),
  printf: (call) => {
    const [flag, name = ''] = call.args;
    return flag === '-v' ? flowOf(assign(call.state, name, [UNKNOWN])) : printer(printf, true)(call);
  },
  pwd: printer(
    (call) => [call.args.includes('-P') ? (resolvePath(call, '.') ?? UNKNOWN) : call.state.cwd],
    true,
  ),
  cat: (call) => {
    const [file, other] = call.args;
    const named = file === undefined || other !== undefined ? undefined : resolvePath(call, file);
    call.scope.print(file === undefined ? call.scope.input : fileStream(named));
  },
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
    return printer(filters.awk)(call);
  },
  ls: printer(ls),
  'grep egrep rg': printer(filters.grep),
  'head tail': printer(filters.headOrTail),
  'sed gsed': (call) => {
    editWithSed(call);
    return printer(filters.sed)(call);
  },
  cut: printer(filters.cut),
  sort,
});
