import { join } from 'node:path';

/** The folder of the running package. This file and every bundle in dist/ lie two levels below it. */
export const packageFolder: string = join(import.meta.dirname, '..', '..');
