// How a bundle is told from any other gzip file. The commit check needs no more of the format than this.
import { constants, gunzipSync } from 'node:zlib';

/** The one folder in a bundle. */
export const BUNDLE_FOLDER = 'rootbound-sessions';

/** The comment in a bundle's gzip header. As plain text, it is something that the git hook's grep can find. */
export const BUNDLE_COMMENT = `${BUNDLE_FOLDER} bundle`;

/** `start` is the first few thousand bytes of a file. */
export function isBundle(start: Buffer): boolean {
  try {
    const tar = gunzipSync(start.subarray(0, 4096), { finishFlush: constants.Z_SYNC_FLUSH });
    return new RegExp(`^(\\./)?${BUNDLE_FOLDER}/`).test(tar.toString('latin1', 0, 100));
  } catch {
    return false;
  }
}
