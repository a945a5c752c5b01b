import { claudeFolder, type Root } from '../../../store/root.ts';
import type { Environment } from '../../../system/environment.ts';
import type { ResiduePlace } from '../../contract/sessions.ts';
import { claudeStateFile } from '../state-file.ts';
import { chosenName } from './slug.ts';

/** Old messages and what came with them, records of running processes, downloads, and rootbound's own records. */
const HISTORY = new RegExp(
  `^(${[
    String.raw`projects/[^/]+/(?!memory$|sessions-index\.json$)[^/]+`,
    String.raw`jobs/[^/]+/(?!state\.json$).+`,
    String.raw`history\.jsonl|file-history|plans|tasks|todos|debug|telemetry|statsig|backups|.*\.backup(\.\d+)?`,
    'sessions|session-env|shell-snapshots|ide|local|downloads|plugins/(marketplaces|repos)',
    String.raw`rootbound/(?!config\.json$).+`,
  ].join('|')})$`,
);

export const places = (root: Root): ResiduePlace[] => [
  { path: claudeFolder(root), except: HISTORY },
  { path: claudeStateFile(root) },
];

/** Even the usual folder counts when it is named, because `.claude.json` then lies inside it. */
export const storeVariables = (root: Root): Environment => ({
  CLAUDE_CONFIG_DIR:
    claudeFolder(root) !== root.path || root.env.CLAUDE_CONFIG_DIR ? claudeFolder(root) : undefined,
  CLAUDE_CODE_PROJECT_DIR_NAME: chosenName(root),
});
