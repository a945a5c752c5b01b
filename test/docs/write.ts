// `npm run docs`: writes what the manual takes from real runs.
import fs from 'node:fs';
import { join } from 'node:path';
import { createSandbox, repository } from '../support/sandbox.ts';
import { COMMANDS_PAGE, commandsPage } from './commands.ts';
import { PICTURE, picture } from './picture.ts';
import { replaySamples } from './samples.ts';

const box = createSandbox();
const written = { [COMMANDS_PAGE]: await commandsPage(box), ...(await replaySamples()) };
box.remove();
for (const [page, text] of Object.entries(written)) fs.writeFileSync(join(repository, page), text);
fs.writeFileSync(join(repository, PICTURE), picture());
