import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

function parentOf(pid: number): number {
  if (process.platform !== 'linux') {
    return Number(spawnSync('/bin/ps', ['-o', 'ppid=', '-p', String(pid)], { env: {} }).stdout);
  }
  try {
    return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  } catch {
    // It has ended.
    return 0;
  }
}

/** This process's parent, then that one's, and so on. */
export function* ancestorPids(): Generator<number> {
  for (let pid = process.ppid; pid > 0; pid = parentOf(pid)) yield pid;
}
