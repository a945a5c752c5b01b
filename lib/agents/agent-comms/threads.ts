import { bindLocation, type Location } from '../../paths/location.ts';
import { describeError, Refusal } from '../../system/refusal.ts';
import type { JsonDocument, Keys } from './document.ts';

type SessionFile =
  { form: 'unsaved' } | { form: 'uncarried'; path: string } | { form: 'carried'; location: Location };

/** Reads the `session_file` of the thread at `thread`. A location is bound to `root`. */
export function sessionFileOf(document: JsonDocument, thread: Keys, root: string): SessionFile {
  document.expect(thread, 'object');
  const keys = [...thread, 'session_file'];
  const node = document.at(keys);
  if (!node || node.type === 'null') return { form: 'unsaved' };
  if (node.type === 'string') return { form: 'uncarried', path: document.absolutePath(keys) };
  if (node.type !== 'object' || node.children?.length !== 1) {
    throw document.unexpected(keys, 'an absolute path, {"path": ...} or null');
  }
  const path = document.expect([...keys, 'path'], 'string').value as string;
  try {
    return { form: 'carried', location: bindLocation({ path }, root) };
  } catch (error) {
    throw new Refusal(`${document.file}: "${keys.join('.')}": ${describeError(error)}`);
  }
}
