// Writes hooks/hooks.json from the hook table. Run it after a change to the table.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pluginHooks } from '../lib/install/hooks.ts';

writeFileSync(
  join(import.meta.dirname, '..', 'hooks', 'hooks.json'),
  `${JSON.stringify(pluginHooks(), undefined, 2)}\n`,
);
