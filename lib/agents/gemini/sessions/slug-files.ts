// What a project has in its slug besides its sessions: its memory, and the prompts that the up arrow recalls.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { exists } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import type { MemoryStore, PromptHistory } from '../../contract/relocation.ts';
import { blocksOf } from '../../shared/transcripts/fields.ts';
import { addUnpacked } from '../../shared/transcripts/session-files.ts';
import { slugPlan } from './marker.ts';
import { geminiStores, type Slug, slugsIn } from './store.ts';

const PROMPTS = 'logs.json';

const allSlugs = (root: Root, paths: string[]): Slug[] =>
  geminiStores(root).flatMap((store) => slugsIn(store, paths));

export const memory: MemoryStore = {
  list: (root, paths) =>
    allSlugs(root, paths).map(({ owner, folder }) => ({ path: owner, folder: join(folder, 'memory') })),
  folderFor: (order, path, from) => join(slugPlan(order, from && dirname(from)).ensure(path), 'memory'),
  // The folder also holds skills, which a bundle must not install.
  isPortable: (name) => /^[^/]+\.md$/.test(name),
  isFromModel: ({ type }) => type === 'gemini',
};

export const prompts: PromptHistory = {
  keys: { session: 'sessionId', identity: ['timestamp', 'message'] },
  isPerProject: true,
  read(root, project) {
    const slug = allSlugs(root, [project]).find(({ owner }) => owner === project);
    const text = slug && readBytes(join(slug.folder, PROMPTS), LIMITS.dataFile)?.toString();
    return blocksOf(parseLine(`{"all":${text}}`)?.all);
  },
  add(order, project, arriving) {
    const to = join(slugPlan(order).ensure(project), PROMPTS);
    // The client writes this file whole, under no lock, so one that is here is not added to.
    if (exists(to))
      return order.draft.note(
        `Left as it is: the prompt history ${to}, which lacks some of the bundle's prompts.`,
      );
    const path = order.keptFile();
    writeFileSync(path, JSON.stringify(arriving, undefined, 2), { mode: 0o600 });
    addUnpacked(order.draft, [{ name: PROMPTS, path, to, kept: order.keptFile(), modifiedMs: Date.now() }]);
  },
};
