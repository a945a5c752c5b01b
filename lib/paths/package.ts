import { join } from 'node:path';

/** The folder of the running package. This file, dist/lib and dist/hooks all lie two levels below it. */
export const packageFolder: string = join(import.meta.dirname, '..', '..');
