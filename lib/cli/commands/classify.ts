import { findCheckout } from '../../checkout/checkout.ts';
import { placeAt } from '../../checkout/git.ts';
import { type CheckResult, checkRange, checkStaged } from '../../commits/check.ts';
import { requireCheckout } from '../../commits/place.ts';
import { describeCheck } from '../../commits/report.ts';
import { locate } from '../../paths/location.ts';
import { unlessMissing } from '../../system/refusal.ts';
import { printable } from '../../system/text.ts';
import { type Context, defineCommand, jsonOption, UsageError } from '../command.ts';
import { print, printError, printJson, printWarning } from '../output.ts';

function classifyPaths(context: Context, typed: string[], json: boolean | undefined): void {
  const locations = typed.map((path) => locate(context.path(path), context.root.path));
  if (json) printJson(locations.map(({ kind, path }) => ({ kind, path })));
  else for (const { kind, path } of locations) print(`${kind.padEnd(8)}  ${printable(path)}`);
}

const asJson = ({ files }: CheckResult): object[] =>
  files.map(({ path, commit, verdict, content }) => ({
    path,
    commit,
    verdict,
    ...(content.kind === 'registry' ? { kind: content.kind, paths: content.paths } : content),
  }));

function check({ root, cwd }: Context, range: string | undefined, json: boolean | undefined): number {
  const top = requireCheckout(cwd).path;
  // In a hook, git's variables name the index that is being committed. With -C they may be another repository's.
  const isOwn = unlessMissing(() => findCheckout(process.cwd()))?.path === top;
  const place = isOwn ? { cwd: top, env: root.env } : placeAt(root, top);
  const result = range === undefined ? checkStaged(root, place) : checkRange(root, place, range);
  const { warnings, refusal } = describeCheck(root, top, result);
  if (json) printJson(asJson(result));
  for (const warning of warnings) printWarning(warning);
  if (refusal) printError(refusal);
  return refusal ? 1 : 0;
}

export const command = defineCommand({
  usage: 'classify [paths..]',
  summary: 'Check commits for transcripts, or classify paths',
  examples: [
    ['classify --staged', 'Fail if a transcript is about to be committed'],
    ['classify --range origin/main..HEAD', "The same for a branch's commits, as in CI"],
    ['classify ~/.claude/projects/a/b.jsonl', 'Say whether a path is rooted or external'],
  ],
  options: (yargs) =>
    yargs
      .positional('paths', { type: 'string', array: true, describe: 'Paths to classify against the root' })
      .option('staged', { type: 'boolean', describe: 'Check what is staged' })
      .option('range', { type: 'string', requiresArg: true, describe: 'Check every commit in A..B' })
      .option('json', jsonOption),
  run({ paths = [], staged = false, range, json }, context) {
    const typed = [...paths, ...context.rest];
    if (
      [typed.length > 0, staged, range !== undefined].filter(Boolean).length !== 1 ||
      Array.isArray(range)
    ) {
      throw new UsageError('Give one of: some paths, --staged, or --range A..B.');
    }
    return typed.length > 0 ? classifyPaths(context, typed, json) : check(context, range, json);
  },
});
