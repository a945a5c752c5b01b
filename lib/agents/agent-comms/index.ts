import { statSync } from 'node:fs';
import { resolveLocation } from '../../paths/location.ts';
import type { Root } from '../../store/root.ts';
import { realPath } from '../../system/files.ts';
import { describeError, unlessMissing } from '../../system/refusal.ts';
import type { Agent } from '../contract/agent.ts';
import type { Session } from '../contract/sessions.ts';
import { JsonDocument, type Keys } from './document.ts';
import { registryFile } from './guard.ts';
import { sessionFileOf } from './threads.ts';

const NAME = 'agent-comms';

const unreadable = (root: Root, id: string, error: unknown): Session => ({
  agent: NAME,
  id,
  transcript: registryFile(root.path),
  cwd: undefined,
  modifiedMs: 0,
  unreadable: describeError(error),
});

function sessionOf(root: Root, registry: JsonDocument, thread: Keys): Session[] {
  const id = String(thread.at(-1));
  const text = (key: string): string | undefined => {
    const node = registry.at([...thread, key]);
    return node?.type === 'string' ? (node.value as string) : undefined;
  };
  try {
    const stored = sessionFileOf(registry, thread, root.path);
    if (stored.form === 'unsaved') return [];
    const transcript = stored.form === 'carried' ? resolveLocation(stored.location) : stored.path;
    const modifiedMs = unlessMissing(() => statSync(transcript).mtimeMs) ?? 0;
    const worktree = text('worktree');
    const cwd = worktree?.startsWith('/') ? realPath(worktree) : undefined;
    return [{ agent: NAME, id, transcript, cwd, modifiedMs, title: text('title') ?? text('task') ?? id }];
  } catch (error) {
    return [unreadable(root, id, error)];
  }
}

function listThreads(root: Root): Session[] {
  try {
    const registry = JsonDocument.read(registryFile(root.path));
    if (!registry?.at(['threads'])) return [];
    return registry.children(['threads'], 'object').flatMap((thread) => sessionOf(root, registry, thread));
  } catch (error) {
    return [unreadable(root, 'registry', error)];
  }
}

/** Lists the saved threads of an agent-comms root. Only agent-comms can resume one. */
export const agentComms: Agent = { name: NAME, sessions: { list: listThreads } };
