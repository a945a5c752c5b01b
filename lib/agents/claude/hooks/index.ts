import { basename, dirname } from 'node:path';
import type { HooksPart } from '../../contract/hooks.ts';
import { claudeSessionAt } from '../sessions/scan.ts';
import { slugOf } from '../sessions/slug.ts';
import { codec } from './codec.ts';
import { setup } from './setup.ts';

export const hooks: HooksPart = {
  codec,
  setup,
  transcriptOwner: (transcript) => claudeSessionAt(transcript)[0]?.cwd,
  isFiledUnderCopy: (transcript, launchFolder, { from, to }) =>
    basename(dirname(transcript)) === slugOf(launchFolder) && slugOf(from) !== slugOf(to),
};
