// Programs that write no file, whatever they are given, and whose output is not worked out.
export const READERS = (
  'wc diff cmp comm stat file du df which type whereis date sleep seq jq tr nl od hexdump column paste tac rev ' +
  'fold fgrep ag ack strings md5sum sha1sum sha256sum shasum id whoami uname hostname nproc ps pgrep lsof printenv man ' +
  'kill pkill jobs disown dirs hash umask ulimit expr autoload zmodload'
).split(' ');
