// Carries, exports and imports without a process of their own.
import fs from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { planExport } from '../../lib/carry/bundle/export.ts';
import { importBundle } from '../../lib/carry/bundle/import.ts';
import { packBundle } from '../../lib/carry/bundle/pack.ts';
import { runCarry } from '../../lib/carry/engine.ts';
import { project } from '../../lib/carry/steps/project/index.ts';
import { undoCarry } from '../../lib/carry/undo.ts';
import { findProject } from '../../lib/checkout/project.ts';
import { projectSessions } from '../../lib/sessions/find.ts';
import type { Sandbox } from './sandbox.ts';

let count = 0;

const context = (box: Sandbox, cwd: string) => ({
  root: box.root,
  cwd,
  apply: true,
  progress() {},
  warn(text: string) {
    throw new Error(text);
  },
});

export const transfer = (box: Sandbox, kind: 'move' | 'copy', from: string, to: string) =>
  runCarry(project, { ...context(box, to), kind, from, command: [kind, from, to] });

export const repair = (box: Sandbox, cwd: string) =>
  runCarry(project, {
    ...context(box, cwd),
    kind: 'repair',
    from: undefined,
    retired: false,
    command: ['carry'],
  });

export const undo = (box: Sandbox, cwd: string) => undoCarry({ ...context(box, cwd), retired: false });

export const sessionsOf = (box: Sandbox, cwd: string) => projectSessions(box.root, findProject(cwd));

/** `text` is the whole archive. */
export async function exportFrom(box: Sandbox, cwd: string, narrowing = {}) {
  const request = { root: box.root, project: findProject(cwd), agents: undefined, sinceMs: undefined };
  const { manifest, groups, notes } = await planExport({ ...request, sessions: undefined, ...narrowing });
  const file = join(box.env.TMPDIR, `in-process-${count++}.tgz`);
  await packBundle(manifest, groups, fs.createWriteStream(file), () => {});
  return { file, notes: notes.join('\n'), text: gunzipSync(fs.readFileSync(file)).toString() };
}

export const importInto = (box: Sandbox, cwd: string, file: string) =>
  importBundle(context(box, cwd), {
    open: () => ({ name: file, stream: fs.createReadStream(file) }),
    force: false,
    words: ['import', file],
  });

type Machine = Sandbox & { project: string };

export const sendOver = async (from: Machine, to: Machine, narrowing = {}) =>
  importInto(to, to.project, (await exportFrom(from, from.project, narrowing)).file);
