// Memory does not say whose it is. The transcripts of the sessions that wrote it, or were shown it, do.
import { basename } from 'node:path';
import type { MemoryStore } from '../../agents/contract/relocation.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import { searchLines } from '../../formats/json-lines-search.ts';
import { withOpenFile } from '../../formats/json-lines.ts';
import { stringsIn } from '../../formats/json-strings.ts';
import { unlessMissing } from '../../system/refusal.ts';

/** The file that a client loads whole. It has a line for each memory. */
export const INDEX = 'MEMORY.md';

interface Mentions {
  /** Whether one of the sessions has this text. */
  saw(text: string): boolean;
  /** Whether a model had it before it was shown it. */
  wrote(text: string): boolean;
  /** Whether a model has opened or written the file of this name. */
  used(name: string): boolean;
}

/** Reads only the lines that name a file of a memory folder. */
export function mentionsIn(store: MemoryStore, sessions: Session[]): Mentions {
  const transcripts = sessions.map(
    ({ transcript }) =>
      unlessMissing(() =>
        withOpenFile(transcript, (file) =>
          Array.from(searchLines(file, { pattern: [Buffer.from('memory/')] }), ({ line }) => ({
            isFromModel: store.isFromModel(line),
            text: stringsIn(line)
              .map(({ text }) => text)
              .join('\n'),
          })),
        ),
      ) ?? [],
  );
  const firstMentions = (text: string) =>
    transcripts.flatMap((lines) => lines.find((line) => line.text.includes(text.trim())) ?? []);
  return {
    saw: (text) => firstMentions(text).length > 0,
    wrote: (text) => firstMentions(text).some(({ isFromModel }) => isFromModel),
    used: (name) =>
      transcripts.flat().some(({ isFromModel, text }) => isFromModel && text.includes(`memory/${name}`)),
  };
}

/** The file that a line of the index links to. */
export const linkIn = (line: string): string | undefined => {
  const target = /\]\(([^)]+\.md)\)/.exec(line)?.[1];
  return target && basename(target);
};
