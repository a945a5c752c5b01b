import { randomBytes } from 'node:crypto';
import { linkSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { readJsonObject, refuseNewerVersion } from '../../formats/json.ts';
import { type Root, statePath } from '../../store/root.ts';
import { makePrivateFolder, temporaryBeside, writeDurable } from '../../system/durable.ts';
import { exists } from '../../system/files.ts';
import { LIMITS } from '../../system/limits.ts';
import { errorCode, Refusal } from '../../system/refusal.ts';

/** A link never replaces a file, so daemons that start together end up with one token. */
function createToken(file: string): void {
  makePrivateFolder(dirname(file));
  const draft = temporaryBeside(file);
  writeDurable(draft, `${JSON.stringify({ version: 1, token: randomBytes(32).toString('base64url') })}\n`);
  try {
    linkSync(draft, file);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
}

/** The bearer token of this root's daemons, made on first use. */
export function daemonToken(root: Root): string {
  const file = statePath(root, 'serve-token.json');
  if (!exists(file)) createToken(file);
  const { version, token } = readJsonObject(file, LIMITS.configFile) ?? {};
  refuseNewerVersion(version, 1, file);
  if (typeof token === 'string' && /^[\w-]{32,}$/.test(token)) return token;
  throw new Refusal(`${file} does not hold a token. Delete it, and a new one is made.`);
}
