// What a recorded command changed: by its own text, and by the client's diff where that is the command's work.
import { basename, resolve } from 'node:path';
import type { CallResult, FileChange, PathChange } from '../../agents/contract/conversation.ts';
import { patchIn, wholeFilePatch } from '../../agents/shared/transcripts/tool-edits.ts';
import { findCheckout } from '../../checkout/checkout.ts';
import type { Effect, Run, Trace } from '../../shell/effects.ts';
import { isKnown } from '../../shell/text.ts';
import { traceCommand } from '../../shell/trace.ts';
import { exists } from '../../system/files.ts';
import { changesByCode, changesByPerl, changesBySed } from './inline-edits.ts';
import { keyOf, weightOf } from './lines.ts';

type Write = Effect & { kind: 'write' | 'delete' };

/** They bring lines that someone else wrote. */
const COPIER = /^(?:\S*\/)?(cp|mv|ln|install|rsync|git|cat|tar|unzip|curl|wget)\s/;
const CANNOT_WRITE = /denied|no such file|read-only|not permitted|(not|is) a directory|cannot overwrite/i;
const SCRIPT_CRASHED = /^Traceback .*\n +File "<(stdin|string)>"/m;
const ENDS_EARLY = /^set -[a-z]*e|^set -o errexit|(\|\||&&|[{;]|then) *exit\b(?!\()/m;
/** A shorter line may stand in a command by chance. */
const TELLING_LINE = 8;

const programOf = ({ words: [program = ''] }: Run): string => basename(program);

const isPartOf = ({ words: [program = ''] }: Run, { part }: Write): boolean => part.startsWith(`${program} `);

/** Of a command that ended badly, only what it did before anything could have failed. */
function wasMade(write: Write, command: string, { runs }: Trace, { status, output }: CallResult): boolean {
  const complains = (line: string): boolean => line.includes(write.typed) && CANNOT_WRITE.test(line);
  if (write.conditional || output.slice(0, 4000).split('\n').some(complains)) return false;
  if (write.part.startsWith('python') && SCRIPT_CRASHED.test(output)) return false;
  if (status === 'succeeded') return true;
  const before = command.slice(0, Math.max(0, command.indexOf(write.part)));
  if (ENDS_EARLY.test(before)) return false;
  const chain =
    before
      .replace(/(&&|\\)[ \t]*\n\s*/g, '$1')
      .split(/[\n;]/)
      .at(-1) ?? '';
  const isLast = runs.slice(-1).some((run) => isPartOf(run, write));
  return !isLast && !chain.replace(/\b(cd|mkdir) [^&]*&&/g, '').includes('&&');
}

function spelledOut(write: Write, writes: Write[], runs: Run[]): FileChange[] {
  if (write.kind === 'delete') return [];
  if (/^mv\s/.test(write.part)) {
    const earlier = writes.slice(0, writes.indexOf(write));
    const source = earlier.pop();
    const made = earlier.findLast(({ path }) => source?.part === write.part && path === source.path);
    return made ? spelledOut(made, writes, runs) : [];
  }
  if (write.written) {
    const text = write.written.text();
    if (!text.split('\n').some((line) => line !== '' && isKnown(line))) return [];
    return [write.written.appends ? wholeFilePatch('+', text) : { kind: 'write', text }];
  }
  return runs
    .filter((run) => isPartOf(run, write) && run.cwd === write.cwd)
    .flatMap((run) => {
      const [, ...args] = run.words;
      if (/^g?sed$/.test(programOf(run))) return args.includes(write.typed) ? changesBySed(args) : [];
      if (programOf(run) === 'perl') return args.includes(write.typed) ? changesByPerl(args) : [];
      if (!/^(python[\d.]*|node)$/.test(programOf(run))) return [];
      const code = /^-[ce]$/.test(args[0] ?? '') ? (args[1] ?? '') : run.input();
      const named = writes.filter(({ part, typed }) => part === write.part && code.includes(typed));
      return named.length > 0 && named.every(({ path }) => path === write.path) ? changesByCode(code) : [];
    });
}

/** A unified diff that is piped into `git apply` or `patch`. */
function appliedDiffs(run: Run): PathChange[] {
  const applies = programOf(run) === 'patch' || (programOf(run) === 'git' && run.words[1] === 'apply');
  const isPlain = !run.words.some((word) => /^(-[Rd]|--(reverse|check|stat|dry-run|directory))/.test(word));
  if (!applies || !isPlain || !isKnown(run.cwd)) return [];
  return run
    .input()
    .split(/^--- .*\n(?=\+\+\+ )/m)
    .slice(1)
    .flatMap((diff) => {
      const [, name = '/dev/null'] = /^\+\+\+ (?:b\/)?([^\t\n]+)/.exec(diff) ?? [];
      return name === '/dev/null' ? [] : [{ ...patchIn(diff), path: resolve(run.cwd, name) }];
    });
}

/** The client's diff, less the lines that a formatter only reshaped, and those that `isOwn` rules out. */
const ownPart = (hunks: string[][], isOwn: (line: string) => boolean): string[][] =>
  hunks.map((hunk) => {
    const removed = new Set(hunk.filter((line) => line.startsWith('-')).map((line) => keyOf(line.slice(1))));
    return hunk.map((line) => {
      const text = line.slice(1);
      return line.startsWith('+') && (removed.has(keyOf(text)) || !isOwn(text)) ? ` ${text}` : line;
    });
  });

/** The diff spans all the time that the command took, so it counts only where the command shows its own hand. */
function trusted(difference: PathChange, command: string, writes: Write[]): PathChange[] {
  const { path } = difference;
  if (difference.kind !== 'patch' || !command.includes(basename(path))) return [];
  const own = writes.filter((write) => write.path === path);
  const texts = own
    .map(({ written }) => written?.text())
    .filter((text) => text !== undefined && isKnown(text));
  const isComputed = own.length > 0 && texts.length === 0 && !own.some(({ part }) => COPIER.test(part));
  const isTyped = (line: string): boolean => [command, ...texts].some((text) => text?.includes(line.trim()));
  const hunks = ownPart(difference.hunks, (line) => isComputed || isTyped(line));
  const bringsText = hunks.flat().some((line) => line.startsWith('+') && weightOf(line) >= TELLING_LINE);
  return isComputed || texts.length > 0 || bringsText ? [{ ...difference, hunks }] : [];
}

/** Of all that git might have answered then, only the top of a checkout that is still there is known now. */
function askGit(folder: string, args: string[]): string | undefined {
  const isAsked = args.join(' ') === 'rev-parse --show-toplevel' && exists(folder);
  const top = isAsked ? findCheckout(folder)?.path : undefined;
  return top && `${top}\n`;
}

/** `resultOf` is called only if the command may have written something. */
export function changesByCommand(
  command: string,
  { cwd, home }: { cwd: string; home: string | undefined },
  resultOf: () => CallResult | undefined,
): PathChange[] {
  const trace = traceCommand(command, { cwd, home, askGit, past: true });
  const result = trace.effects.length > 0 || trace.unseen.length > 0 ? resultOf() : undefined;
  if (!result || result.status === 'failed') return [];
  const writes = trace.effects
    .filter((effect): effect is Write => effect.kind === 'write' || effect.kind === 'delete')
    .filter(({ path }) => isKnown(path) && !path.startsWith('/dev/'))
    .filter((write) => wasMade(write, command, trace, result));
  const recorded =
    result.changes ?? result.differences?.flatMap((change) => trusted(change, command, writes)) ?? [];
  const byText = [
    ...writes.flatMap((write) =>
      [{ kind: 'touch' } as const, ...spelledOut(write, writes, trace.runs)].map((change) => ({
        ...change,
        path: write.path,
      })),
    ),
    ...(result.status === 'succeeded' ? trace.runs.flatMap(appliedDiffs) : []),
  ];
  return [...recorded, ...byText.filter(({ path }) => !recorded.some((change) => change.path === path))];
}
