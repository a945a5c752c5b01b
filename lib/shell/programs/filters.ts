// The simple uses of the line filters with which a command picks a path out of another's output.
// Each gives the lines that it prints, or undefined if those are not known.
import { type Invocation, kindOf } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { isKnown, linesOf, SOME_FILE, UNKNOWN } from '../text.ts';

type Filter = (call: Invocation) => string[] | undefined;

export const inputLines: Filter = (call) => {
  const text = call.scope.input();
  return text.includes(UNKNOWN) ? undefined : linesOf(text);
};

/** Only a pattern with no groups, classes or repeats, which means the same in every dialect. */
const simpleRegExp = (pattern: string): RegExp | undefined =>
  /^\^?([\w ./-]|\\[./[\]])+\$?$/.test(pattern) ? new RegExp(pattern) : undefined;

export const grep: Filter = (call) => {
  const options = parseOptions(call.args, {
    valued: '-e -f -m -A -B -C -g -t -T --include --exclude --exclude-dir --glob --type',
  });
  const [pattern = '', ...rest] = options.operands;
  const files = options.has('-e -f --files') ? options.operands : rest;
  if (options.has('-l -L --files-with-matches --files')) {
    if (files.length === 0) return call.name === 'rg' || options.has('-r -R') ? [SOME_FILE] : undefined;
    return files.map((path) => (kindOf(call, path) === 'folder' ? `${path}/${SOME_FILE}` : path));
  }
  const wanted = simpleRegExp(pattern);
  if (!wanted || files.length > 0 || call.args.some((word) => /^-(?!v$)/.test(word))) return undefined;
  return inputLines(call)?.filter((line) => !isKnown(line) || wanted.test(line) !== options.has('-v'));
};

export const headOrTail: Filter = (call) => {
  const [, from, digits] = /^-(?:n ?(\+)?)?([1-9]\d*)$/.exec(call.args.join(' ')) ?? [];
  const count = Number(digits);
  if (digits === undefined) return undefined;
  return call.name === 'head'
    ? inputLines(call)?.slice(0, count)
    : inputLines(call)?.slice(from ? count - 1 : -count);
};

export const awk: Filter = (call) => {
  const [, first, skipsFirst, pattern, number, exits] =
    /^(?:(NR ?== ?1)|(NR ?> ?1)|\/([^/]+)\/)? ?\{ ?print \$([1-9])(; ?exit)? ?\}$/.exec(
      call.args.join(' '),
    ) ?? [];
  const wanted = pattern === undefined ? /^/ : simpleRegExp(pattern);
  if (number === undefined || !wanted) return undefined;
  return inputLines(call)
    ?.slice(skipsFirst ? 1 : 0)
    .filter((line) => wanted.test(line))
    .slice(0, (first ?? exits) ? 1 : undefined)
    .map((line) => line.trim().split(/\s+/)[Number(number) - 1] ?? '');
};

export const cut: Filter = (call) => {
  const options = parseOptions(call.args, { valued: '-d -f' });
  const [, number, onward] = /^([1-9])(-)?$/.exec(options.value('-f') ?? '') ?? [];
  const separator = options.value('-d') ?? '\t';
  if (number === undefined || options.operands.length > 0) return undefined;
  return inputLines(call)?.map((line) =>
    line
      .split(separator)
      .slice(Number(number) - 1, onward ? undefined : Number(number))
      .join(separator),
  );
};

export const sed: Filter = (call) => {
  const [, quiet, first, , pattern = '', replacement = '', prints] =
    /^(-n )?(1)?s([/|#])([^|#]{1,200}?)\3([\w.-]*)\3(p)?$/.exec(call.args.join(' ')) ?? [];
  const wanted = simpleRegExp(pattern);
  if (!wanted || !quiet !== !prints || (first && !quiet)) return undefined;
  return inputLines(call)
    ?.slice(0, first ? 1 : undefined)
    .filter((line) => !quiet || wanted.test(line))
    .map((line) => line.replace(wanted, replacement));
};
