// Where the running package came from, so that a kept copy can say how to get the whole of it again.
import { dirname, join, resolve } from 'node:path';
import { recordField, textField } from '../agents/shared/transcripts/fields.ts';
import { parseLine } from '../formats/json.ts';
import { LIMITS } from '../system/limits.ts';
import { packageFolder } from '../system/package.ts';
import { readBytes } from '../system/read.ts';

/** The git URL or tarball, as npm noted it. One that holds a password or a token is left out. */
function installedFrom(): string | undefined {
  const modules = dirname(packageFolder);
  const lock = parseLine(readBytes(join(modules, '.package-lock.json'), LIMITS.dataFile)?.toString() ?? '');
  const spec = textField(recordField(recordField(lock?.packages)['node_modules/rootbound']).resolved);
  if (spec?.startsWith('file:')) return `file:${resolve(dirname(modules), spec.slice('file:'.length))}`;
  return /^(git\+)?https?:\/\/[^/]*@|\?/.test(spec ?? '') ? undefined : spec;
}

export const originText = (): string =>
  `${JSON.stringify({ version: 1, folder: packageFolder, spec: installedFrom() })}\n`;
