// What the system knows of running clients: from /proc on Linux, and from ps and lsof elsewhere.
import { lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { isFolder, namesIn } from './files.ts';
import { runSystemProgram } from './programs.ts';
import { Refusal } from './refusal.ts';

interface RunningProcess {
  pid: number;
  cwd: string;
  startedMs: number;
}

export type StartedProcess = RunningProcess & { args: string[] };

interface ProcessTable {
  /** This user's processes with this title. */
  titled(title: string): RunningProcess[];
  /** This user's processes whose program and arguments fit. Without /proc, an argument ends at each space. */
  startedWith(fits: (args: string[]) => boolean): StartedProcess[];
  hasOpen(pid: number, file: string): boolean;
  /** The process that holds a lock on this file. */
  lockHolder(file: string): number | undefined;
  /** The inodes of the files at or under a path that some process has open for writing. */
  openForWriting(path: string): Set<number>;
}

const TICKS_PER_SECOND = 100;

/** A process's title, state and start in clock ticks. Undefined where there is no /proc, or no such process. */
export function linuxStatus(pid: number): { title: string; zombie: boolean; startTicks: string } | undefined {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
    const title = text.slice(text.indexOf('(') + 1, text.lastIndexOf(')'));
    return { title, zombie: fields[0] === 'Z', startTicks: fields[19] ?? '' };
  } catch {
    return undefined;
  }
}

/** A process can end, or be another user's, at any point. */
function unlessUnreadable<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

const pidsInProc = (): number[] =>
  namesIn('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map(Number);

function describedByProc(pid: number): RunningProcess[] {
  const startedMs = Date.now() - (uptime() - Number(linuxStatus(pid)?.startTicks) / TICKS_PER_SECOND) * 1000;
  const cwd = (): string => readlinkSync(`/proc/${pid}/cwd`).replace(/ \(deleted\)$/, '');
  return unlessUnreadable(() => [{ pid, cwd: cwd(), startedMs }]);
}

const descriptorLinks = (pid: number): string[] =>
  unlessUnreadable(() => namesIn(`/proc/${pid}/fd`).map((name) => `/proc/${pid}/fd/${name}`));

export const fromProc: ProcessTable = {
  titled: (title) =>
    pidsInProc()
      .filter((pid) => linuxStatus(pid)?.title === title)
      .flatMap(describedByProc),
  startedWith: (fits) =>
    pidsInProc().flatMap((pid) => {
      const args = unlessUnreadable(() =>
        readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').slice(0, -1),
      );
      return fits(args) ? describedByProc(pid).map((found) => ({ ...found, args })) : [];
    }),
  hasOpen: (pid, file) =>
    descriptorLinks(pid)
      .flatMap((link) => unlessUnreadable(() => [readlinkSync(link)]))
      .includes(file),
  lockHolder(file) {
    const inode = statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
    const pid = new RegExp(`^\\d+: FLOCK +\\w+ +\\w+ +(\\d+) \\w+:\\w+:${inode} `, 'm').exec(
      readFileSync('/proc/locks', 'utf8'),
    )?.[1];
    return pid === undefined ? undefined : Number(pid);
  },
  openForWriting(path) {
    const links = pidsInProc().flatMap(descriptorLinks);
    // The mode of a descriptor's link says how the file was opened.
    const isWriting = (link: string): boolean =>
      readlinkSync(link).startsWith(path) && (lstatSync(link).mode & 0o200) !== 0;
    return new Set(
      links.flatMap((link) => unlessUnreadable(() => (isWriting(link) ? [statSync(link).ino] : []))),
    );
  },
};

function outputOf(program: string, ...args: string[]): string {
  // Names as they are, and times in one zone and one form.
  const env = { LC_CTYPE: 'en_US.UTF-8', LC_TIME: 'C', TZ: 'UTC0' };
  const { error, stdout } = runSystemProgram(program, args, { env });
  if (error)
    throw new Refusal(
      `Cannot tell which sessions are live, because ${program} did not run: ${error.message}`,
    );
  return stdout;
}

/** A time as `ps -o lstart` prints it, which is in the zone that `ps` was given. NaN for any other text. */
export const parseStart = (text: string): number =>
  /\d\d:\d\d:\d\d \d{4}/.test(text) ? Date.parse(`${text.trim()} UTC`) : Number.NaN;

/** When a process started, to the second, by `ps`. NaN if there is none. */
export const startedByPs = (pid: number): number =>
  parseStart(outputOf('ps', '-o', 'lstart=', '-p', String(pid)));

/** Each has its own `-o`, since POSIX takes all that follows a `=` for the heading. */
const COLUMNS = ['-o', 'pid=', '-o', 'lstart=', '-o', 'args='];

const listedByPs: ProcessTable['startedWith'] = (fits) =>
  [...outputOf('ps', '-x', '-ww', ...COLUMNS).matchAll(/^ *(\d+) (.{24}) +(.*?) *$/gm)].flatMap(
    ([, pid = '', started = '', command = '']) => {
      const args = command.split(' ');
      const cwd =
        fits(args) &&
        /^n(.*?)(?: \(deleted\))?$/m.exec(outputOf('lsof', '-a', '-d', 'cwd', '-Fn', '-p', pid))?.[1];
      return cwd ? [{ pid: Number(pid), cwd, startedMs: parseStart(started), args }] : [];
    },
  );

export const fromTools: ProcessTable = {
  titled: (title) =>
    listedByPs((args) => args.join(' ') === title).map(({ pid, cwd, startedMs }) => ({
      pid,
      cwd,
      startedMs,
    })),
  startedWith: listedByPs,
  hasOpen: (pid, file) => outputOf('lsof', '-t', '-a', '-p', String(pid), '--', file) !== '',
  // lsof shows no flock on macOS, but a client keeps this file open only while it holds the lock.
  lockHolder: (file) => Number.parseInt(outputOf('lsof', '-t', '--', file), 10) || undefined,
  openForWriting(path) {
    const listed = outputOf('lsof', '-w', '-Fai', isFolder(path) ? '+D' : '--', path);
    return new Set([...listed.matchAll(/^a[wu]\ni(\d+)$/gm)].map(([, inode]) => Number(inode)));
  },
};

export const processes: ProcessTable = process.platform === 'linux' ? fromProc : fromTools;
