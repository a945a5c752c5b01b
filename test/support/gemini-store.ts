// Gemini CLI's store as the client writes it, for tests that need no client.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Sandbox } from './sandbox.ts';
import { jsonLines } from './stores.ts';

export const geminiPath = (box: Sandbox, ...names: string[]) => join(box.home, '.gemini', ...names);

export const geminiPrompt = (text: string, timestamp = new Date().toISOString()) => ({
  id: randomUUID(),
  timestamp,
  type: 'user',
  content: [{ text }],
});

export function geminiSession(
  box: Sandbox,
  cwd: string,
  {
    slug = basename(cwd),
    lines = [geminiPrompt('hello')] as object[],
    lastUpdated = new Date().toISOString(),
    asOneObject = false,
  } = {},
) {
  const id = randomUUID();
  for (const parent of ['tmp', 'history']) box.write(geminiPath(box, parent, slug, '.project_root'), cwd);
  const index = geminiPath(box, 'projects.json');
  const { projects } = existsSync(index) ? JSON.parse(readFileSync(index, 'utf8')) : { projects: {} };
  box.write(index, JSON.stringify({ projects: { ...projects, [cwd]: slug } }, undefined, 2));
  const header = { sessionId: id, projectHash: 'f'.repeat(64), startTime: lastUpdated, lastUpdated };
  const name = geminiPath(box, 'tmp', slug, 'chats', `session-2026-01-02T03-04-${id.slice(0, 8)}.json`);
  const transcript = asOneObject
    ? box.write(name, JSON.stringify({ ...header, messages: lines }, undefined, 2))
    : box.write(`${name}l`, jsonLines([header, ...lines]));
  return { id, cwd, transcript };
}
