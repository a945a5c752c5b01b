// The transcript check. It needs no state, and writes none.
import picomatch from 'picomatch';
import type { GitPlace } from '../checkout/git.ts';
import { readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { readBlobs } from './blobs.ts';
import { type Change, changesInRange, stagedChanges, withoutMerged, withoutUnfetched } from './changes.ts';
import { classifyContent, type Content } from './content.ts';

/** How the pre-commit script tells a refusal from a crash of Node, which must not stop a commit. */
export const REFUSED_STATUS = 65;

export interface CheckedFile extends Change {
  content: Content;
  verdict: 'refused' | 'warned' | 'passed' | 'allowed';
}

export interface CheckResult {
  /** Only the files that are a transcript, a prompt history, a bundle or a registry. */
  files: CheckedFile[];
  /** What could not be read in the settings. */
  settingsWarnings?: string[];
}

function verdictOn(content: Content): CheckedFile['verdict'] {
  if (content.kind !== 'registry' || content.paths.some(({ kind }) => kind === 'uncarried')) return 'refused';
  return content.paths.some(({ kind }) => kind === 'external') ? 'warned' : 'passed';
}

function classifyChanges(place: GitPlace, changes: Change[]): CheckedFile[] {
  const contents = new Map<string, Content | undefined>();
  for (const blob of readBlobs(place, [...new Set(changes.map((change) => change.blob))])) {
    contents.set(blob.id, classifyContent(blob));
  }
  return changes.flatMap((change) => {
    const content = contents.get(change.blob);
    return content ? [{ ...change, content, verdict: verdictOn(content) }] : [];
  });
}

function applySettings(root: Root, checkout: string, files: CheckedFile[]): CheckResult {
  if (files.length === 0) return { files };
  const { commits, warnings } = readConfig(root, checkout);
  const globs = commits.allow.map((glob) => glob.replace(/^\//, '').replace(/\/$/, '/**'));
  const isAllowed = picomatch(globs, { dot: true, flags: 's' });
  return {
    files: files.map((file) => (isAllowed(file.path) ? { ...file, verdict: 'allowed' } : file)),
    settingsWarnings: warnings,
  };
}

/** `place` is the top of a checkout. */
export function checkStaged(root: Root, place: GitPlace): CheckResult {
  const files = classifyChanges(place, withoutUnfetched(place, stagedChanges(place)));
  return applySettings(root, place.cwd, withoutMerged(place, files));
}

export const checkRange = (root: Root, place: GitPlace, range: string): CheckResult =>
  applySettings(root, place.cwd, classifyChanges(place, changesInRange(place, range)));
