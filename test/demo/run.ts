// `npm run demo`: the real Claude Code client, in a scratch folder, against a scripted model.
import fs from 'node:fs';
import { print, styled } from '../../lib/cli/output.ts';
import { printTable } from '../../lib/cli/table.ts';
import { cli, createSandbox, type Sandbox } from '../support/sandbox.ts';
import {
  type Answer,
  installRootbound,
  setUpProject,
  survivesMove,
  survivesOwnReset,
  survivesReset,
  tellStory,
} from './story.ts';

const heading = (text: string) => console.log(`\n${styled('bold', text)}`);

const short = (checkout: string) => checkout.split('/').at(-1).slice(0, 13);

function report(answers: Answer[]) {
  const verdict = ({ expected, actual }: Answer) =>
    expected === actual ? 'right' : `WRONG: ${short(actual)}`;
  const stops = answers.filter(({ server }) => server === 'files');
  printTable(
    ['AFTER', 'WORKS IN', 'FILESYSTEM', 'RIPGREP'].map((title) => ({ title })),
    stops.map(({ stop, expected }) => [
      stop,
      short(expected),
      ...answers.filter((answer) => answer.stop === stop).map(verdict),
    ]),
  );
  const right = answers.filter(({ expected, actual }) => expected === actual).length;
  print(`${right} of ${answers.length} calls were answered from the right checkout.`);
  return right === answers.length;
}

async function inScratchFolder(show: (box: Sandbox) => Promise<boolean>) {
  const box = createSandbox();
  try {
    return await show(box);
  } finally {
    box.remove();
  }
}

function reportMove(remembered: boolean) {
  print(
    `claude --continue ${remembered ? 'picks the conversation up.' : 'starts a new conversation, without a word.'}`,
  );
  return remembered;
}

function reportReset({ kept, shown }: { kept: boolean; shown: string }) {
  print(`The agent is told: ${shown}`);
  print(`Your edit ${kept ? 'is still there.' : 'is gone.'}`);
  return kept;
}

function reportRescue({ kept, shown }: { kept: boolean; shown: string }) {
  print(shown.split('\n')[0]);
  print(`Your edit ${kept ? 'is back.' : 'is gone.'}`);
  return kept;
}

print('An agent runs `git reset --hard` in its own checkout. You have an edit there');
print('that is not committed.');

heading('Without rootbound: git status');
await inScratchFolder(async (box) =>
  reportRescue(
    await survivesOwnReset(
      box,
      () => {},
      (app) => box.git(app, 'status').split('\n').at(-1),
    ),
  ),
);

heading('After rootbound init: rootbound restore');
const restored = await inScratchFolder(async (box) =>
  reportRescue(
    await survivesOwnReset(
      box,
      (cwd) => box.ok(['init'], { cwd }),
      (cwd) => box.ok(['restore'], { cwd }),
    ),
  ),
);

console.log();
print('An agent in a worktree runs `git -C /app reset --hard`. You have an edit');
print('in /app that is not committed.');

heading('Without rootbound');
await inScratchFolder(async (box) => reportReset(await survivesReset(box, () => {})));

heading('After rootbound init');
const guarded = await inScratchFolder(async (box) =>
  reportReset(await survivesReset(box, (app) => box.ok(['init'], { cwd: app }))),
);

console.log();
print('A session moves between checkouts. At each stop it asks two unchanged MCP');
print('servers for a file that names the checkout it lies in.');

heading('Without rootbound');
await inScratchFolder(async (box) => report(await tellStory(box, await setUpProject(box))));

heading('After rootbound init, rootbound wrap files and rootbound wrap grep');
const routed = await inScratchFolder(async (box) => {
  const app = await setUpProject(box);
  await installRootbound(box, app, [process.execPath, cli], ['files', 'grep']);
  return report(await tellStory(box, app));
});

heading('After mv prototype product');
await inScratchFolder(async (box) => reportMove(await survivesMove(box, fs.renameSync)));

heading('After rootbound mv prototype product');
const carried = await inScratchFolder(async (box) =>
  reportMove(await survivesMove(box, (from, to) => box.ok(['mv', from, to]))),
);

process.exitCode = restored && guarded && routed && carried ? 0 : 1;
