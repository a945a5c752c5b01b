import { publishRoot } from '../../store/root-mark.ts';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson } from '../output.ts';

export const command = defineCommand({
  usage: 'publish',
  summary: 'Declare a copy of a root live',
  examples: [['publish --root ~/claude-copy', 'Let this copy write outside itself']],
  options: (yargs) => yargs.option('json', jsonOption),
  run({ json }, { root }) {
    if (!isFolder(root.path)) throw new Refusal(`The root ${root.path} does not exist.`);
    const changed = publishRoot(root);
    if (json) printJson({ root: root.path, changed });
    else print(`${root.path} ${changed ? 'is now' : 'was already'} live.`);
  },
});
