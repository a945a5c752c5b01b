// What the commands that carry have in common: their options, their progress and their report.
import { basename, dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Argv } from 'yargs';
import { type Outcome, runCarry } from '../carry/engine.ts';
import { project } from '../carry/steps/project/index.ts';
import { contains } from '../paths/containment.ts';
import { readRegistry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isSameEntry, realPath } from '../system/files.ts';
import { describeError } from '../system/refusal.ts';
import { agentOption } from './agent-option.ts';
import { describeCarry, describeImport } from './carry-summary.ts';
import { type Command, defineCommand, type GlobalOptions, jsonOption } from './command.ts';
import { print, printItem, printJson, printNotice, printWarning } from './output.ts';
import { withProgress } from './progress.ts';

export const agentWords = (names: string[] | undefined): string[] =>
  names ? ['--agent', names.join(',')] : [];

export const dryRunOption = { type: 'boolean', describe: 'Only show the plan' } as const;

export const verboseOption = { type: 'boolean', describe: 'List every change, however many' } as const;

export const retiredOption = { type: 'boolean', describe: 'agent-comms no longer serves this root' } as const;

const LONGEST_PLAN = 40;

/** Git hooks may be tied to the repository's path, which a carry changes, and a new worktree may lack them. */
export async function mendGitHooks(root: Root, folders: string[]): Promise<void> {
  const { prepareCheckout } = await import('../install/git-hooks/prepare.ts');
  const projects = readRegistry(root)
    .projects.map(({ path }) => path)
    .filter((path) => folders.some((folder) => contains(folder, path)));
  const notes = new Set<string>();
  for (const path of new Set([...projects, ...folders])) {
    try {
      for (const note of prepareCheckout(root, path)) notes.add(note);
    } catch (error) {
      printWarning(describeError(error));
    }
  }
  for (const note of notes) printNotice(note);
}

/** Ends a carry or an undo. A short plan lists every change, and a long one each project. */
export async function concludeCarry(
  root: Root,
  { folders, overview = [], ...outcome }: Outcome,
  json: boolean | undefined,
  applyWords: string[],
  verbose = false,
): Promise<void> {
  const { title, changed, applied, changes, notes, resumed } = outcome;
  if (applied && changed > 0) await mendGitHooks(root, folders);
  if (json) return printJson(outcome);
  print(`${title}.`);
  if (resumed)
    print(applied ? 'This was interrupted, and is now finished.' : 'This was interrupted. Still to do:');
  const isSummed = !verbose && changes.length > LONGEST_PLAN;
  const listed = isSummed ? (overview.length > 0 ? overview : changes.slice(0, LONGEST_PLAN)) : changes;
  if (!applied || verbose) for (const line of listed) printItem(line);
  if (!applied && isSummed) print('Add --verbose to see each change.');
  const isImport = applyWords[0] === 'import';
  if (!isImport) print(describeCarry(outcome));
  for (const note of notes) print(note);
  if (isImport) print(describeImport(outcome, suggest(root, 'resume', '-C', folders[0] ?? '.')));
  if (!applied && changed > 0) print(`Next: ${suggest(root, ...applyWords)}`);
}

/** Where case is ignored, the real path of `app` is `App` until that is renamed. */
function spelledAsTyped(typed: string): string {
  const spelled = join(realPath(dirname(typed)), basename(typed));
  return isSameEntry(spelled, realPath(typed)) ? spelled : realPath(typed);
}

export function transferCommand(
  verb: 'mv' | 'cp',
  transfer: 'move' | 'copy',
  summary: string,
  example: [string, string],
): Command {
  return defineCommand({
    usage: `${verb} <old> <new>`,
    summary,
    examples: [example, [`${verb} app ~/code/app --dry-run`, 'Only show what would change']],
    options: (yargs: Argv<GlobalOptions>) =>
      yargs
        .positional('old', {
          type: 'string',
          demandOption: true,
          describe: 'A project, a worktree, or a parent of projects',
        })
        .positional('new', {
          type: 'string',
          demandOption: true,
          describe: 'Its new path, which must be free',
        })
        .options({ 'dry-run': dryRunOption, agent: agentOption, verbose: verboseOption, json: jsonOption }),
    async run(options, context) {
      const { root } = context;
      const [from, to] = [context.path(options.old), spelledAsTyped(context.path(options.new))];
      const command = [verb, from, to, ...agentWords(options.agent)];
      const request = {
        root,
        cwd: to,
        from,
        kind: transfer,
        command,
        agents: options.agent,
        apply: !options.dryRun,
      };
      // V8 would grow its young heap by 13 MB for the lines that are read and dropped.
      setFlagsFromString('--semi-space-growth-factor=1');
      const outcome = await withProgress((reporter) => runCarry(project, { ...request, ...reporter }));
      await concludeCarry(root, outcome, options.json, command, options.verbose);
    },
  });
}
