import fs from 'node:fs';
import { join } from 'node:path';
import { repository } from '../support/sandbox.ts';

export const pages = [
  'README.md',
  'CHANGELOG.md',
  ...fs
    .readdirSync(join(repository, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const readPage = (page: string) => fs.readFileSync(join(repository, page), 'utf8');
