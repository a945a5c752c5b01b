// Has the paths in a client's server entries follow a carry. Each is one string swapped in place, so comments stay.
import * as v from 'valibot';
import { type JsonPath, splice } from '../../../formats/json-edit.ts';
import { stringsIn } from '../../../formats/json-strings.ts';
import { type Span, SYNTAXES, type TextSyntax } from '../../../formats/text-syntax.ts';
import { inQuotesOf } from '../../../formats/toml.ts';
import { inShell, mentionFinder, newSpelling, replaceMentions } from '../../../paths/mentions.ts';
import type { Shift } from '../../../paths/shift.ts';
import { editTextInSteps } from '../../../system/edit-text.ts';
import type { Steps } from '../../../system/flush.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import { describeError, isRefusal } from '../../../system/refusal.ts';
import { realPath } from '../../../system/files.ts';
import { plural } from '../../../system/text.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { recordField } from '../transcripts/fields.ts';
import type { ServerFiles } from './server-files.ts';
import type { CarryOrder, ProjectFile } from '../../contract/sessions.ts';

/** `before` and `after` are strings as they are written, so that an undo brings back the same bytes. */
const swapSchema = v.object({ keys: v.array(v.string()), before: v.string(), after: v.string() });

const schema = v.object({
  file: absolutePath,
  syntax: v.picklist(['json', 'toml']),
  swaps: v.array(swapSchema),
});

type Swap = v.InferOutput<typeof swapSchema>;

const textAt = (text: string, { start, end }: Span): string => text.slice(start, end);

/** The value under some keys, or the elements of the list there. */
function spansAt(text: string, syntax: TextSyntax, keys: string[]): Span[] {
  const member = syntax.find(text, keys);
  return member ? [member.value, ...member.items] : [];
}

/** A string is found by its content, since `wrap` moves it in its list. `missed` counts those that are gone. */
function swapped(
  original: string,
  data: v.InferOutput<typeof schema>,
  way: 'forward' | 'back',
): { text: string; missed: number } {
  const syntax = SYNTAXES[data.syntax];
  let [text, missed] = [original, 0];
  try {
    syntax.parse(text, data.file);
  } catch {
    return { text, missed: data.swaps.length };
  }
  for (const { keys, before, after } of data.swaps) {
    const [from, to] = way === 'forward' ? [before, after] : [after, before];
    const spans = spansAt(text, syntax, keys);
    const holding = (written: string): Span[] => spans.filter((span) => textAt(text, span) === written);
    if (holding(from).length + holding(to).length === 0) missed++;
    text = holding(from).reduceRight((edited, { start, end }) => splice(edited, start, end, to), text);
  }
  return { text, missed };
}

function* swapInFile(data: v.InferOutput<typeof schema>, way: 'forward' | 'back'): Steps<number> {
  let missed = data.swaps.length;
  yield* editTextInSteps(data.file, (text) => {
    const result = swapped(text, data, way);
    missed = result.missed;
    return result.text;
  });
  return missed;
}

export const serverPaths = defineWrite('server-paths', schema, {
  summary: ({ file, swaps }) => `carry ${plural(swaps.length, 'path')} in ${file}`,
  paths: ({ file }) => [file],
  preview: (data, text) => swapped(text, data, 'forward').text,
  *apply(data, { note }) {
    const missed = yield* swapInFile(data, 'forward');
    if (missed > 0)
      note(
        `Not carried: ${plural(missed, 'path')} in ${data.file}, which has changed or gone since the plan was made.`,
      );
  },
  *undo(data, { note, isDone }) {
    const missed = yield* swapInFile(data, 'back');
    if (missed > 0 && isDone)
      note(`Not taken back: ${plural(missed, 'path')} in ${data.file}, which has changed since.`);
  },
});

/** For one of a server's arguments, its program and the earlier ones, which may say that a path is another host's. */
function wordsBefore(
  strings: { text: string; path: JsonPath }[],
  [, server, key, index]: JsonPath,
): string[] {
  if (typeof index !== 'number') return [];
  const own = strings.filter(({ path }) => path[1] === server);
  return [
    ...own.filter(({ path }) => key === 'args' && path[2] === 'command'),
    ...own.filter(({ path }) => path[2] === key && Number(path[3]) < index),
  ].map(({ text }) => text);
}

function swapsIn(
  text: string,
  file: string,
  { syntax: name, key }: ServerFiles,
  shifts: Shift[],
  home: string | undefined,
): Swap[] {
  const [syntax, find] = [SYNTAXES[name], mentionFinder(shifts, home)];
  if (!text.includes(key)) return [];
  const strings = stringsIn({ [key]: recordField(syntax.parse(text, file)[key]) });
  const swaps = strings.flatMap(({ text: value, path }, at): Swap[] => {
    const mentions = find(value, wordsBefore(strings, path));
    if (mentions.length === 0) return [];
    const [last, keys] = [path.at(-1), path.filter((part) => typeof part === 'string')];
    const isShell = typeof last === 'number' && /^-l?c$/.test(strings[at - 1]?.text ?? '');
    const wanted = replaceMentions(value, mentions, (mention) =>
      newSpelling(mention, home, (to) => (isShell ? inShell(value.slice(0, mention.start), to) : to)),
    );
    const span = spansAt(text, syntax, keys)[typeof last === 'number' ? last + 1 : 0];
    if (!span) return [];
    const before = textAt(text, span);
    return [{ keys, before, after: inQuotesOf(before, wanted) }];
  });
  return [...new Map(swaps.map((swap) => [JSON.stringify(swap), swap])).values()];
}

/** A server is a program to run, so it follows only a trusted shift. One that a copy's original uses stays as it is. */
export function carryServerPaths(order: CarryOrder, files: ServerFiles): void {
  const { root, draft } = order;
  const trusted = order.shifts.filter((shift) => shift.trusted && !shift.removed);
  const moving = trusted.filter(order.vacates);
  if (trusted.length === 0) return;
  const places: ProjectFile[] = [
    ...files
      .userFiles(root)
      .map(realPath)
      .map((file) => ({ file, source: file, isShared: true })),
    ...files.projectNames.flatMap(order.projectFiles),
  ];
  for (const { file, source, isShared, isTracked } of new Map(
    places.map((place) => [place.source, place]),
  ).values()) {
    const shifts = isShared ? moving : trusted;
    try {
      const text = shifts.length > 0 ? (readText(source, LIMITS.dataFile) ?? '') : '';
      const swaps = swapsIn(text, source, files, shifts, root.env.HOME);
      if (swaps.length > 0 && !isTracked?.()) draft.add(serverPaths({ file, syntax: files.syntax, swaps }));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      draft.note(`Left alone: ${describeError(error)}`);
    }
  }
}
