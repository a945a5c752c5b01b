// history.jsonl holds the prompts of all projects, each under its `project`.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as v from 'valibot';
import { setJson } from '../../../formats/json-edit.ts';
import { parseLine } from '../../../formats/json.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { rewriteSharedLines, splitLines } from '../../../system/shared-lines.ts';
import { plural } from '../../../system/text.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import type { PromptHistory } from '../../contract/relocation.ts';
import { promptsInFile } from '../../shared/transcripts/prompt-lines.ts';

/** Lines are known by a digest, so that the journal holds no prompt and `undo` touches no other line. */
const change = v.object({
  before: v.string(),
  after: v.string(),
  /** As it was written, which may be a Windows path. */
  from: v.string(),
  to: absolutePath,
  copy: v.boolean(),
});

type Change = v.InferOutput<typeof change>;

const digest = (line: string): string =>
  createHash('sha256').update(line, 'latin1').digest('base64url').slice(0, 16);

const decode = (line: string): string => Buffer.from(line, 'latin1').toString();

const withProject = (line: string, project: string): string =>
  Buffer.from(setJson(decode(line), ['project'], project)).toString('latin1');

export const promptHistory = defineWrite(
  'claude-history',
  v.object({ file: absolutePath, changes: v.array(change) }),
  {
    summary: ({ file, changes }) => `carry ${plural(changes.length, 'prompt')} in ${file}`,
    paths: ({ file }) => [file],
    sharesPhase: true,
    apply: ({ file, changes }) =>
      rewriteSharedLines(file, (lines) => {
        const present = new Set(lines.map(digest));
        const planned = new Map(changes.map((each) => [each.before, each]));
        return lines.flatMap((line) => {
          const found = planned.get(digest(line));
          if (!found || (found.copy && present.has(found.after))) return [line];
          return [...(found.copy ? [line] : []), withProject(line, found.to)];
        });
      }),
    undo: ({ file, changes }) =>
      rewriteSharedLines(file, (lines) => {
        const made = new Map(changes.map((each) => [each.after, each]));
        return lines.flatMap((line) => {
          const found = made.get(digest(line));
          return !found ? [line] : found.copy ? [] : [withProject(line, found.from)];
        });
      }),
  },
);

const historyFile = (root: Root): string => join(claudeFolder(root), 'history.jsonl');

export const prompts: PromptHistory = {
  keys: { session: 'sessionId', folder: 'project', identity: ['timestamp', 'display'] },
  ...promptsInFile(historyFile),
  refile({ root, draft }, destinationOf) {
    const file = historyFile(root);
    const bytes = readBytes(file, LIMITS.dataFile);
    const lines = bytes ? splitLines(bytes) : [];
    const wanted = lines.flatMap((line): Change[] => {
      const prompt = line.endsWith('\n') ? parseLine(decode(line)) : undefined;
      const destination = prompt && destinationOf(prompt);
      if (!destination) return [];
      const after = digest(withProject(line, destination.to));
      return [{ before: digest(line), after, from: String(prompt.project), ...destination }];
    });
    const present = new Set(wanted.length > 0 ? lines.map(digest) : []);
    const changes = wanted.filter(({ after }) => !present.has(after));
    if (changes.length > 0) draft.add(promptHistory({ file, changes }));
  },
};
