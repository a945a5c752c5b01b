import { dirname } from 'node:path';
import * as v from 'valibot';
import { writeDurable } from '../../system/durable.ts';
import { Refusal } from '../../system/refusal.ts';
import { plural } from '../../system/text.ts';
import { absolutePath, defineWrite } from '../../writes/write.ts';
import { type Edit, JsonDocument } from './document.ts';
import { guardFile, writeGuardedRegistry } from './guard.ts';

const schema = v.object({
  file: absolutePath,
  /** Whether it is the registry, for which an owner guard may vouch. */
  guarded: v.boolean(),
  edits: v.array(
    v.object({ keys: v.array(v.union([v.string(), v.number()])), before: v.string(), after: v.string() }),
  ),
});

function editFile({ file, guarded, edits }: v.InferOutput<typeof schema>): void {
  const document = JsonDocument.read(file);
  if (!document) throw new Refusal(`${file} has gone.`);
  const text = document.edited(edits);
  if (guarded) writeGuardedRegistry(dirname(file), document.text, text);
  else if (text !== document.text) writeDurable(file, text, { keepTime: true });
}

const inverse = ({ keys, before, after }: Edit): Edit => ({ keys, before: after, after: before });

/** Replaces single values in a file of agent-comms'. A value that someone has changed since is left alone. */
export const editAgentCommsFile = defineWrite('agent-comms-edit', schema, {
  summary: ({ file, edits }) => `rewrite ${plural(edits.length, 'value')} in ${file}`,
  paths: ({ file, guarded }) => (guarded ? [file, guardFile(dirname(file))] : [file]),
  apply: editFile,
  undo: (data) => editFile({ ...data, edits: data.edits.map(inverse) }),
});
