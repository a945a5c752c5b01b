import { BUNDLED_ALONE } from './bundled-alone.ts';

const alone = BUNDLED_ALONE.find((name) => name === process.argv[2]);
await (alone ? import(new URL(`${alone}.js`, import.meta.url).href) : import('./start.ts'));
