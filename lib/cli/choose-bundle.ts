import { QUICK_COMMANDS } from './quick-commands.ts';

await (QUICK_COMMANDS.includes(process.argv[2] ?? '')
  ? import(new URL('quick-commands.js', import.meta.url).href)
  : import('./start.ts'));
