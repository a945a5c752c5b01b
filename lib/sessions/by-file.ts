import { basename, dirname, relative } from 'node:path';
import type { Session } from '../agents/contract/sessions.ts';
import { findCheckout } from '../checkout/checkout.ts';
import { findProject } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import type { Root } from '../store/root.ts';
import { isFolder } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { changedFiles } from './authorship/file-events.ts';
import { isSameFile } from './authorship/recorded-edits.ts';
import { projectSessionsAndSubagents } from './find.ts';

/** Tells whether a session changed a file, which need not be there now. For its project's sessions any checkout counts. */
export function changeTest(root: Root, file: string, cwd: string): (session: Session) => Promise<boolean> {
  if (isFolder(file)) throw new Refusal(`${file} is a folder, and --file takes a file.`);
  const top = findCheckout(file)?.path ?? (contains(cwd, file) ? cwd : dirname(file));
  const among = projectSessionsAndSubagents(root, findProject(top));
  const own = new Set(among.map(({ id, transcript }) => `${id} ${transcript}`));
  return async (session) => {
    const paths = (await changedFiles(root, session, { names: [basename(file)], among })).keys();
    const isOwn = own.has(`${session.id} ${session.transcript}`);
    return [...paths].some((path) => path === file || (isOwn && isSameFile(path, top, relative(top, file))));
  };
}
