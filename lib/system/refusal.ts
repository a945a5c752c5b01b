/** An expected failure. Its message names the path and the cause; `next` is a command that can be pasted. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly next: string | undefined;

  constructor(message: string, next?: string) {
    super(message);
    this.next = next;
  }
}

/** Goes by name, because each hook bundle has its own copy of the class. */
export const isRefusal = (error: unknown): error is Refusal =>
  error instanceof Error && error.name === 'Refusal';

export const errorCode = (error: unknown): string | undefined =>
  (error as NodeJS.ErrnoException | undefined)?.code;

/** Any failure in words for a user, with the next command if there is one. */
export function describeError(error: unknown): string {
  if (isRefusal(error) && error.next !== undefined) return `${error.message}\nNext: ${error.next}`;
  return error instanceof Error ? error.message : String(error);
}

/** Runs a file operation, and gives undefined if its path does not exist. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}
