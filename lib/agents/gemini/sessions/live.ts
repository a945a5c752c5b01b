import { basename } from 'node:path';
import type { Root } from '../../../store/root.ts';
import { processes } from '../../../system/process-table.ts';
import type { LiveSession, Session } from '../../contract/sessions.ts';
import { geminiStores } from './store.ts';

/** `gemini …`, or `node [OPTIONS] gemini …`. A later argument that merely names it does not count. */
export function isGemini([program = '', ...args]: string[]): boolean {
  const isScript = /^(node|nodejs|bun)[\d.]*$/.test(basename(program));
  const name = isScript ? args.find((arg) => !arg.startsWith('-')) : program;
  return /(^|\/)gemini(\.m?js)?$|\/gemini-cli\/dist\/index\.js$/.test(name ?? '');
}

/**
 * The client holds no lock and no open file, but it writes to a chat as soon as it starts or resumes one.
 * So a process is taken to own the sessions of its folder that were written since it started.
 */
export function liveGemini(root: Root, sessions: Session[]): LiveSession[] {
  if (geminiStores(root).length === 0) return [];
  return processes.startedWith(isGemini).flatMap(({ pid, cwd, startedMs, args }): LiveSession[] => {
    const own = sessions.filter(
      (session) => session.cwd === cwd && (session.modifiedMs >= startedMs || args.includes(session.id)),
    );
    return own.length > 0 ? own.map(({ id }) => ({ pid, cwd, id })) : [{ pid, cwd, id: undefined }];
  });
}
