// What the user has chosen against a default of `init`. It outlasts an upgrade, and an `uninstall` without --purge.
import * as v from 'valibot';
import { readJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { parseWith } from '../formats/schema.ts';
import { type Root, statePath } from '../store/root.ts';
import { makePrivateFolder, writeDurable } from '../system/durable.ts';
import { withFolderLock } from '../system/folder-lock.ts';
import { LIMITS } from '../system/limits.ts';

const schema = v.object({
  wrap: v.optional(v.boolean(), true),
  keepSessions: v.optional(v.boolean(), true),
  agentsLeftOut: v.optional(v.array(v.string()), []),
  /** `project` is the id in a repository's mark, or else a path. A user's server has none. */
  unwrapped: v.optional(
    v.array(v.object({ agent: v.string(), name: v.string(), project: v.optional(v.string()) })),
    [],
  ),
});

export type Choices = v.InferOutput<typeof schema>;

const choicesFile = (root: Root): string => statePath(root, 'choices.json');

export function readChoices(root: Root): Choices {
  const stored = readJsonObject(choicesFile(root), LIMITS.configFile);
  refuseNewerVersion(stored?.version, 1, choicesFile(root));
  return parseWith(schema, stored ?? {}, choicesFile(root));
}

const asText = (choices: Choices): string => `${JSON.stringify({ version: 1, ...choices }, undefined, 2)}\n`;

/** Writes nothing unless a choice changes. */
export function updateChoices(root: Root, change: (before: Choices) => Partial<Choices>): void {
  const changed = (before: Choices): string => asText({ ...before, ...change(before) });
  const present = readChoices(root);
  if (changed(present) === asText(present)) return;
  makePrivateFolder(statePath(root));
  withFolderLock(choicesFile(root), () => writeDurable(choicesFile(root), changed(readChoices(root))));
}
