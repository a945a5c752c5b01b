import { join } from 'node:path';
import { parseJsonObject, readJsonObject } from '../../formats/json.ts';
import { refuseExternalWrites } from '../../store/root-mark.ts';
import { claudeFolder, clientFolder, type Root } from '../../store/root.ts';
import { writeDurable } from '../../system/durable.ts';
import { exists } from '../../system/files.ts';
import { withFolderLock } from '../../system/folder-lock.ts';
import { LIMITS } from '../../system/limits.ts';
import { readText } from '../../system/read.ts';

/** `.claude.json` lies inside the config folder when CLAUDE_CONFIG_DIR names that, and in the home otherwise. */
export function claudeStateFile(root: Root): string {
  const { HOME, CLAUDE_CONFIG_DIR } = root.env;
  const folder = claudeFolder(root);
  const inside = join(folder, '.claude.json');
  if (!HOME || folder !== clientFolder({ HOME })) return inside;
  if (CLAUDE_CONFIG_DIR && clientFolder(root.env) === folder) return inside;
  const beside = join(HOME, '.claude.json');
  return exists(inside) && !exists(beside) ? inside : beside;
}

export const readClaudeState = (root: Root): Record<string, unknown> =>
  readJsonObject(claudeStateFile(root), LIMITS.dataFile) ?? {};

type Edit = (text: string, state: Record<string, unknown>) => string;

/** Edits one of the client's JSON files under the client's own lock. Returns whether it changed. */
export const editJsonUnderLock = (file: string, edit: Edit): boolean =>
  withFolderLock(file, () => {
    const before = readText(file, LIMITS.dataFile) ?? '';
    const after = edit(before, parseJsonObject(before, file));
    if (after !== before) writeDurable(file, after);
    return after !== before;
  });

export function editClaudeState(root: Root, edit: Edit): boolean {
  refuseExternalWrites(root, [claudeStateFile(root)]);
  return editJsonUnderLock(claudeStateFile(root), edit);
}
