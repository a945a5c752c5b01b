import { namedFolder, type Root } from '../../store/root.ts';
import type { Environment } from '../../system/environment.ts';

/** Those of some variables that are set, each with its folder in absolute form. */
export const folderVariables = ({ env }: Root, names: string[]): Environment =>
  Object.fromEntries(names.map((name) => [name, env[name] ? namedFolder(env[name], env) : undefined]));
