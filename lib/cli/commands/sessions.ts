import { selectAgents } from '../../agents/index.ts';
import { findCheckout } from '../../checkout/checkout.ts';
import { findProject } from '../../checkout/project.ts';
import { describeHidden, looksLikeId } from '../../sessions/choose.ts';
import { describeUnreadDatabases } from '../../sessions/databases.ts';
import { allSessions, projectSessions } from '../../sessions/find.ts';
import { runningAs, runningSessions } from '../../sessions/live.ts';
import { describeShift, findOrigin } from '../../sessions/origin.ts';
import { type FoundSession, searchSessions, startsId } from '../../sessions/search.ts';
import { readRegistry } from '../../store/registry.ts';
import { suggest } from '../../store/suggest.ts';
import { isFolder, realPath } from '../../system/files.ts';
import { printable, shellCommand } from '../../system/text.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson, printNotice, printWarning } from '../output.ts';
import { parseWords, searchOptions } from '../search-options.ts';
import { printSessions } from '../session-table.ts';

/** It starts at the match. `folder` tells a copy's session from its original. */
function showCommand(
  show: string,
  { id, match }: Pick<FoundSession, 'id' | 'match'>,
  words: string[],
  folder?: string,
): string {
  const said = match && match.role !== 'title' ? words.filter((word) => !startsId(word, id)) : [];
  const place = said.flatMap((word) => (word.startsWith('-') ? [`--at=${word}`] : ['--at', word]));
  const where = folder !== undefined && isFolder(folder) ? ['-C', folder] : [];
  return `${show} ${shellCommand([id, ...place, ...where])}`;
}

export const command = defineCommand({
  usage: 'sessions [words..]',
  summary: 'List or search sessions',
  examples: [
    ['sessions retry upload --since 2w', 'Recent sessions in which both words were said'],
    ['sessions --file src/upload.ts', 'Those that changed this file'],
    ['sessions --all --agent codex', "Every project's Codex threads"],
  ],
  options: (yargs) =>
    yargs
      .positional('words', {
        type: 'string',
        array: true,
        describe: 'Words that were all said, a name, or the start of an id',
      })
      .options({
        all: { type: 'boolean', describe: 'Every project in the root' },
        agent: agentOption,
        ...searchOptions,
        json: jsonOption,
      }),
  async run({ words: typed = [], all, agent, since, branch, limit, file, json, C }, context) {
    const words = parseWords([...typed, ...context.rest]);
    const { root } = context;
    // Asked once, because it looks at PATH.
    const show = suggest(root, 'show');
    const agents = selectAgents(agent);
    const path = file === undefined ? undefined : realPath(context.path(file));
    const project = all ? undefined : findProject((path && findCheckout(path)?.path) ?? context.cwd);
    const listed = project ? projectSessions(root, project, agents) : allSessions(root, agents);
    const accepts =
      path === undefined
        ? undefined
        : (await import('../../sessions/by-file.ts')).changeTest(root, path, context.cwd);
    const found = await searchSessions(
      root,
      listed,
      { words, sinceMs: since, branch, limit, accepts },
      printWarning,
    );
    const running = runningSessions(root, listed, agents);
    const sessions = found.map((session) => ({
      ...session,
      live: runningAs(running, session) !== undefined,
    }));
    for (const text of describeUnreadDatabases(root, agents)) printWarning(text);
    const [word = ''] = words;
    const isIdMissing = words.length === 1 && !listed.some(({ id }) => startsId(word, id));
    const hidden = isIdMissing ? describeHidden(root, word, agents) : undefined;
    if (hidden) printWarning(hidden);
    const elsewhere =
      isIdMissing &&
      found.length === 0 &&
      looksLikeId(word) &&
      allSessions(root, agents).find(({ id }) => startsId(word, id));
    if (elsewhere)
      printNotice(
        `${elsewhere.id} is a session of another project, in ${elsewhere.cwd}.\nNext: ${showCommand(show, elsewhere, [])}`,
      );
    const registry = readRegistry(root);
    if (registry.damage !== undefined)
      printWarning(
        `The registry is damaged, so only transcripts were read: ${registry.damage}\nNext: ${suggest(root, 'prune')}`,
      );
    const [shift] = project ? findOrigin(registry, context.cwd).shifts : [];
    if (shift)
      printWarning(
        `${describeShift(shift)}, and its sessions are still there.\nNext: ${suggest(root, 'carry', '--apply', '-C', shift.to)}`,
      );
    const ids = listed.map(({ id }) => id);
    const isHere = C === undefined && (path === undefined || project?.path === findProject(context.cwd).path);
    const folderFor = ({ id, cwd }: Pick<FoundSession, 'id' | 'cwd'>): string | undefined =>
      (all ? ids.indexOf(id) === ids.lastIndexOf(id) : isHere) ? undefined : cwd;
    if (json) {
      printJson(
        sessions.map(
          ({
            id,
            agent: name,
            cwd = null,
            transcript,
            modifiedMs,
            title = null,
            live,
            match,
            ...session
          }) => ({
            id,
            agent: name,
            cwd,
            transcript,
            modified: new Date(modifiedMs).toISOString(),
            branch: session.branch ?? null,
            title,
            live,
            ...(match && {
              match: { role: match.role, text: match.text },
              show: showCommand(show, { id, match }, words, folderFor({ id, cwd: cwd ?? undefined })),
            }),
          }),
        ),
      );
    } else if (sessions.length === 0)
      print(`No ${listed.length > 0 ? 'matching ' : ''}sessions in ${project?.path ?? root.path}.`);
    else printSessions({ rows: sessions, among: listed, home: root.env.HOME, project: project?.path });
    const [newest] = json || (words.length === 0 && file === undefined) ? [] : found;
    // A pipe gets nothing but rows.
    if (newest)
      process.stderr.write(`Next: ${printable(showCommand(show, newest, words, folderFor(newest)))}\n`);
  },
});
