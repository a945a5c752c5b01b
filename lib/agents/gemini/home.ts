import { join } from 'node:path';
import { namedFolder, type Root } from '../../store/root.ts';

/** The variable replaces the home folder, and not `.gemini` itself. */
export const geminiHome = ({ env }: Root): string => namedFolder(env.GEMINI_CLI_HOME || '~', env);

export const geminiFolder = (root: Root): string => join(geminiHome(root), '.gemini');

export const userSettingsFile = (root: Root): string => join(geminiFolder(root), 'settings.json');
