import { join } from 'node:path';
import { parseLine } from '../../../formats/json.ts';
import { namedFolder, type Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { textField } from '../../shared/transcripts/fields.ts';

/** `flat`: one folder holds the sessions of every project. */
interface PiStore {
  folder: string;
  flat: boolean;
}

export const piFolder = ({ env }: Root): string => namedFolder(env.PI_CODING_AGENT_DIR || '~/.pi/agent', env);

export function piStore(root: Root): PiStore {
  const [{ env }, agentFolder] = [root, piFolder(root)];
  const settings = parseLine(
    readBytes(join(agentFolder, 'settings.json'), LIMITS.dataFile)?.toString() ?? '',
  );
  const flat = env.PI_CODING_AGENT_SESSION_DIR || textField(settings?.sessionDir);
  return flat
    ? { folder: namedFolder(flat, env), flat: true }
    : { folder: join(agentFolder, 'sessions'), flat: false };
}

/** What the folder names of a path and of everything under it start with. */
export const folderPrefix = (cwd: string): string => `--${cwd.slice(1).replace(/[/\\:]/g, '-')}`;

export const folderFor = ({ folder, flat }: PiStore, cwd: string): string =>
  flat ? folder : join(folder, `${folderPrefix(cwd)}--`);
