// Poetry and PDM. The commands are judged, and not run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { actAs } from '../../support/callers.ts';
import { checkCommands } from '../../support/checked-commands.ts';
import { createSandbox } from '../../support/sandbox.ts';

function besideMainsVenv(t, settings = '') {
  const box = createSandbox(t);
  const main = box.repo('app', {
    'pyproject.toml': `[project]\nname = "shop"\n${settings}`,
    'src/shop.py': '',
    '.gitignore': '.venv\n.pdm-python\n',
  });
  for (const file of ['pyvenv.cfg', 'bin/python']) box.write(`${main}/.venv/${file}`, '');
  const tree = box.worktree(main, 'tree');
  const link = () => fs.symlinkSync(`${main}/.venv`, `${tree}/.venv`);
  return { box, main, tree, link, judge: (line: string) => actAs(box, 'me').judge(tree, line) };
}

const REFUSED = [
  'poetry install',
  'cd src && poetry install --with dev',
  'poetry sync --no-root',
  'poetry install --no-root --sync',
  'poetry remove requests',
  'poetry run pip install -e .',
  'pdm install',
  'pdm sync',
  'pdm update',
  'pdm add requests',
  'pdm sync --no-self --clean',
];

const HARMLESS = [
  'poetry install --no-root',
  'poetry install --dry-run',
  'poetry add requests',
  'poetry update',
  'poetry remove --lock requests',
  'poetry lock',
  'poetry run pytest',
  'pdm install --no-self',
  'pdm sync --no-self',
  'pdm add --no-sync requests',
  'pdm lock',
  'pdm run pytest',
];

test("through a link to main's venv", async (t) => {
  const { link, judge } = besideMainsVenv(t);
  link();
  await checkCommands(t, judge, 'deny', REFUSED, [
    ...HARMLESS,
    'rm .venv && poetry install',
    'POETRY_VIRTUALENVS_IN_PROJECT=false poetry install',
  ]);
});

test("with main's venv active, though the worktree has its own", async (t) => {
  const { box, main, tree, judge } = besideMainsVenv(t);
  box.write(`${tree}/.venv/pyvenv.cfg`, '');
  box.env.VIRTUAL_ENV = `${main}/.venv`;
  await checkCommands(t, judge, 'deny', REFUSED, [
    ...HARMLESS,
    'env -u VIRTUAL_ENV poetry install',
    'deactivate; pdm install',
    'PDM_IGNORE_ACTIVE_VENV=1 pdm install',
    'pdm use -f .venv && pdm install',
  ]);
});

test("a copy of main's .pdm-python leads PDM to main's venv, and not Poetry", async (t) => {
  const { box, main, tree, judge } = besideMainsVenv(t);
  box.write(`${tree}/.pdm-python`, `${main}/.venv/bin/python`);
  await checkCommands(t, judge, 'deny', ['pdm install'], ['poetry install']);
});

test('a project that is no package only adds its dependencies', async (t) => {
  const { link, judge } = besideMainsVenv(
    t,
    '[tool.poetry]\npackage-mode = false\n[tool.pdm]\ndistribution = false\n',
  );
  link();
  await checkCommands(t, judge, 'deny', ['poetry sync'], ['poetry install', 'pdm install', 'pdm sync']);
});

test('the command that a refusal offers is not refused', async (t) => {
  const { box, main, link, judge } = besideMainsVenv(t);
  link();
  box.env.VIRTUAL_ENV = `${main}/.venv`;
  for (const line of ['poetry install', 'pdm install'])
    assert.equal(await judge(/active: (.*)/.exec((await judge(line)).reason)[1]), undefined);
});
