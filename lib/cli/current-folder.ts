import { Refusal, unlessMissing } from '../system/refusal.ts';

const startedIn = unlessMissing(() => process.cwd());

export function leaveDeletedFolder(): void {
  if (startedIn === undefined) process.chdir('/');
}

export function currentFolder(): string {
  if (startedIn !== undefined) return startedIn;
  throw new Refusal('The current folder has been deleted. Change to another, or pass -C DIR.');
}
