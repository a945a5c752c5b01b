import type { Outcome } from '../../carry/engine.ts';
import { readJournals } from '../../carry/journal.ts';
import { undoCarry } from '../../carry/undo.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { isRefusal, Refusal } from '../../system/refusal.ts';
import { concludeCarry, dryRunOption, retiredOption, verboseOption } from '../carrying.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { withProgress } from '../progress.ts';

/** A carry's own title says that a worktree was removed, so its undo would read like a rescue. */
function worded(root: Root, outcome: Outcome): Outcome {
  const changes = outcome.changes.toReversed().map((change) => `undo: ${change}`);
  const { shifts = [] } = readJournals(root, () => {}).findLast(({ title }) => title === outcome.title) ?? {};
  const removed = shifts.filter((shift) => shift.removed).map(({ from }) => from);
  if (removed.length === 0) return { ...outcome, changes, title: `Undo: ${outcome.title}` };
  const worktrees = `the removed worktree${removed.length > 1 ? 's' : ''} ${removed.join(', ')}`;
  const title = removed.length === shifts.length ? `sessions go back to ${worktrees}` : outcome.title;
  const commands = removed.map((path) => `\n  ${suggest(root, 'restore', path)}`).join('');
  const note = `This brings back no files. To make a worktree again from its last save point:${commands}`;
  return { ...outcome, changes, title: `Undo: ${title}`, notes: [...outcome.notes, note] };
}

export const command = defineCommand({
  usage: 'undo',
  summary: 'Reverse the last mv, cp, carry or import',
  examples: [['undo -C shop', 'Take back `rootbound mv app shop`. For lost files, use restore']],
  options: (yargs) =>
    yargs.options({
      'dry-run': dryRunOption,
      retired: retiredOption,
      verbose: verboseOption,
      json: jsonOption,
    }),
  async run({ dryRun, retired, verbose, json }, { root, cwd }) {
    const outcome = await withProgress((reporter) =>
      undoCarry({ root, cwd, retired, apply: !dryRun, ...reporter }),
    ).catch((error: unknown) => {
      if (!isRefusal(error) || !error.message.includes('no carry to undo')) throw error;
      const hint = `undo brings back no files. For discarded work or a removed worktree:\n  ${suggest(root, 'restore', '-C', cwd)}`;
      throw new Refusal(`${error.message}\n${hint}`, error.next);
    });
    const words = ['undo', ...(retired ? ['--retired'] : []), '-C', cwd];
    await concludeCarry(root, worded(root, outcome), json, words, verbose);
  },
});
