// Small edits of a JSON file that others write too. Each is found by its content, so theirs stand.
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { nodeAt, removeJson, renameJsonKey, setJson, splice, withoutComments } from '../formats/json-edit.ts';
import { type JsonPath, stringsIn, valueAt } from '../formats/json-strings.ts';
import { isRecord, parseLine } from '../formats/json.ts';
import { editText, editTextInSteps } from '../system/edit-text.ts';
import { exists } from '../system/files.ts';
import type { Steps } from '../system/flush.ts';
import { withFolderLock } from '../system/folder-lock.ts';
import { plural } from '../system/text.ts';
import { absolutePath, defineWrite } from './write.ts';

const path = v.array(v.union([v.string(), v.number()]));

const editSchema = v.variant('kind', [
  /** Both strings are JSON as it is written, so that an undo brings back the same bytes. */
  v.object({ kind: v.literal('set'), path, before: v.string(), after: v.string() }),
  /** Adds an element to the array at `path`. */
  v.object({ kind: v.literal('push'), path, value: v.unknown() }),
  v.object({ kind: v.literal('add-key'), path, value: v.unknown() }),
  v.object({ kind: v.literal('rename-key'), path, to: v.string() }),
]);

export type JsonEdit = v.InferOutput<typeof editSchema>;

/** `locked`: its client writes it under a lock folder. */
const schema = v.object({ file: absolutePath, locked: v.boolean(), edits: v.array(editSchema) });

/** Undefined if the text no longer has what the edit is about. */
type Step = (text: string, edit: JsonEdit) => string | undefined;

const parse = (text: string): Record<string, unknown> | undefined =>
  parseLine(text) ?? parseLine(withoutComments(text));

const shapeOf = (way: JsonPath): string =>
  JSON.stringify(way.map((key) => (typeof key === 'number' ? 0 : key)));

function swap(text: string, way: JsonPath, before: string, after: string): string | undefined {
  const strings = stringsIn(parse(text)).filter((each) => shapeOf(each.path) === shapeOf(way));
  const holding = (written: string) => strings.filter((each) => each.text === JSON.parse(written));
  const [old, done] = [holding(before), holding(after)];
  const isAtWay = (each: { path: JsonPath }): boolean => isDeepStrictEqual(each.path, way);
  if (done.some(isAtWay)) return text;
  // An element may have moved in its list.
  const found = old.find(isAtWay) ?? old[0];
  const node = found && nodeAt(text, found.path);
  if (node) return splice(text, node.offset, node.offset + node.length, after);
  return done.length > 0 ? text : undefined;
}

function renameKey(text: string, way: JsonPath, to: string): string | undefined {
  const isThere = nodeAt(text, way) !== undefined;
  if (nodeAt(text, [...way.slice(0, -1), to])) return isThere ? undefined : text;
  return isThere ? renameJsonKey(text, way, to) : undefined;
}

const indexIn = (list: unknown, value: unknown): number =>
  Array.isArray(list) ? list.findLastIndex((item) => isDeepStrictEqual(item, value)) : -1;

const forward: Step = (text, edit) => {
  if (edit.kind === 'set') return swap(text, edit.path, edit.before, edit.after);
  if (edit.kind === 'rename-key') return renameKey(text, edit.path, edit.to);
  const [json, parent] = [parse(text), edit.path.slice(0, -1)];
  const present = valueAt(json, edit.path);
  if (edit.kind === 'add-key') {
    if (!isRecord(valueAt(json, parent))) return undefined;
    return present === undefined ? setJson(text, edit.path, edit.value) : text;
  }
  if (!Array.isArray(present)) return undefined;
  return indexIn(present, edit.value) === -1
    ? setJson(text, [...edit.path, present.length], edit.value)
    : text;
};

const backward: Step = (text, edit) => {
  if (edit.kind === 'set') return swap(text, edit.path, edit.after, edit.before);
  if (edit.kind === 'rename-key')
    return renameKey(text, [...edit.path.slice(0, -1), edit.to], String(edit.path.at(-1)));
  const present = valueAt(parse(text), edit.path);
  if (edit.kind === 'add-key')
    return isDeepStrictEqual(present, edit.value) ? removeJson(text, edit.path) : text;
  const index = indexIn(present, edit.value);
  return index === -1 ? text : removeJson(text, [...edit.path, index]);
};

function run(original: string, edits: JsonEdit[], step: Step): { text: string; missed: number } {
  let [text, missed] = [original, 0];
  for (const edit of edits) {
    const next = parse(text) && step(text, edit);
    if (next === undefined) missed++;
    else text = next;
  }
  return { text, missed };
}

/** Returns how many edits could not be made. */
function* editFile(
  { file, locked }: v.InferOutput<typeof schema>,
  edits: JsonEdit[],
  step: Step,
): Steps<number> {
  let missed = edits.length;
  const edit = (text: string): string => {
    const result = run(text, edits, step);
    missed = result.missed;
    return result.text;
  };
  if (locked && exists(file)) withFolderLock(file, () => editText(file, edit));
  else yield* editTextInSteps(file, edit);
  return missed;
}

export const jsonEdits = defineWrite('json-edits', schema, {
  summary: ({ file, edits }) => `carry ${plural(edits.length, 'path')} in ${file}`,
  paths: ({ file }) => [file],
  preview: ({ edits }, text) => run(text, edits, forward).text,
  *apply(data, { note }) {
    const missed = yield* editFile(data, data.edits, forward);
    if (missed > 0)
      note(
        `Not carried: ${plural(missed, 'path')} in ${data.file}, which has changed or gone since the plan was made.`,
      );
  },
  *undo(data, { note, isDone }) {
    const missed = yield* editFile(data, data.edits.toReversed(), backward);
    if (missed > 0 && isDone)
      note(`Not taken back: ${plural(missed, 'path')} in ${data.file}, which has changed since.`);
  },
});

/** The edits that give each string of a JSON text the value that `change` has for it. */
export const stringEdits = (text: string, change: (value: string, path: JsonPath) => string): JsonEdit[] =>
  stringsIn(parse(text)).flatMap(({ text: value, path: way }) => {
    const wanted = change(value, way);
    const node = wanted === value ? undefined : nodeAt(text, way);
    const before = node && text.slice(node.offset, node.offset + node.length);
    return before ? [{ kind: 'set', path: [...way], before, after: JSON.stringify(wanted) }] : [];
  });
