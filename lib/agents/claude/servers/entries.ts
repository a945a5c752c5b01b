import { isRecord, parseLine } from '../../../formats/json.ts';
import { isFolder } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import { commandWords } from '../../shared/servers/server-command.ts';
import type { ServerEntry } from '../../contract/servers.ts';

const isStdio = ({ type = 'stdio', command }: Record<string, unknown>): boolean =>
  type === 'stdio' && typeof command === 'string';

/** The servers in an object that has them by name. */
export const entriesOf = (
  servers: unknown,
  place: Pick<ServerEntry, 'scope' | 'owner' | 'file'>,
): ServerEntry[] =>
  Object.entries(recordField(servers)).flatMap(([name, stored]) =>
    isRecord(stored)
      ? [
          {
            ...place,
            name,
            stored,
            words: isStdio(stored) ? commandWords(stored) : undefined,
            variables: Object.keys(recordField(stored.env)),
          },
        ]
      : [],
  );

/** A file that does not parse brings no server, and must not keep the others from being wrapped. */
export const readLoosely = (file: string): Record<string, unknown> =>
  (isFolder(file) ? undefined : parseLine(readText(file, LIMITS.dataFile) ?? '')) ?? {};
