// volume STORE MOUNTPOINT: shows the folder STORE as a volume that keeps the case of names and ignores it.
// volume MOUNTPOINT: only tries whether this system lets it mount.
#include "spelling.h"
#define FUSE_USE_VERSION 31
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <fuse_lowlevel.h>
#include <linux/fuse.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct fuse_file_info Open;
typedef struct { char path[2 * PATH_MAX]; } Stored;

static const char *store;

static Stored stored(const char *path) {
  Stored found;
  snprintf(found.path, sizeof found.path, "%s%s", store, path);
  if (faccessat(AT_FDCWD, found.path, F_OK, AT_SYMLINK_NOFOLLOW) != 0) spell_as_listed(found.path, strlen(store));
  return found;
}

static int answer(long result) { return result < 0 ? -errno : (int)result; }

static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config) {
  // The kernel must not remember one spelling of a name after the other has changed.
  config->attr_timeout = config->entry_timeout = config->negative_timeout = 0;
  config->use_ino = config->hard_remove = 1;
  puts("mounted");
  fflush(stdout);
  return NULL;
}

static int on_getattr(const char *path, struct stat *stats, Open *open) {
  return answer(open ? fstat(open->fh, stats) : lstat(stored(path).path, stats));
}

static int on_readdir(const char *path, void *list, fuse_fill_dir_t add, off_t offset, Open *open,
                      enum fuse_readdir_flags flags) {
  DIR *folder = opendir(stored(path).path);
  if (!folder) return -errno;
  for (struct dirent *entry; (entry = readdir(folder));)
    add(list, entry->d_name, &(struct stat){.st_ino = entry->d_ino, .st_mode = DTTOIF(entry->d_type)}, 0, 0);
  return answer(closedir(folder));
}

static int on_readlink(const char *path, char *target, size_t size) {
  memset(target, 0, size);
  return readlink(stored(path).path, target, size - 1) < 0 ? -errno : 0;
}

static int on_rename(const char *from, const char *to, unsigned flags) {
  Stored source = stored(from), target = stored(to);
  // Two spellings of one name: the entry takes the new one.
  if (strcmp(source.path, target.path) == 0) strcpy(strrchr(target.path, '/'), strrchr(to, '/'));
  return answer(renameat2(AT_FDCWD, source.path, AT_FDCWD, target.path, flags));
}

static int on_create(const char *path, mode_t mode, Open *file) {
  int descriptor = open(stored(path).path, file->flags, mode);
  file->fh = descriptor;
  return descriptor < 0 ? -errno : 0;
}

static int on_open(const char *path, Open *file) { return on_create(path, 0, file); }
static int on_release(const char *path, Open *file) { return answer(close(file->fh)); }
static int on_mkdir(const char *path, mode_t mode) { return answer(mkdir(stored(path).path, mode)); }
static int on_rmdir(const char *path) { return answer(rmdir(stored(path).path)); }
static int on_unlink(const char *path) { return answer(unlink(stored(path).path)); }
static int on_link(const char *from, const char *to) { return answer(link(stored(from).path, stored(to).path)); }
static int on_symlink(const char *target, const char *path) { return answer(symlink(target, stored(path).path)); }
static int on_chmod(const char *path, mode_t mode, Open *file) { return answer(chmod(stored(path).path, mode)); }

static int on_chown(const char *path, uid_t user, gid_t group, Open *file) {
  return answer(lchown(stored(path).path, user, group));
}

static int on_utimens(const char *path, const struct timespec times[2], Open *file) {
  return answer(utimensat(AT_FDCWD, stored(path).path, times, AT_SYMLINK_NOFOLLOW));
}

static int on_truncate(const char *path, off_t size, Open *file) {
  return answer(file ? ftruncate(file->fh, size) : truncate(stored(path).path, size));
}

static int on_read(const char *path, char *bytes, size_t size, off_t offset, Open *file) {
  return answer(pread(file->fh, bytes, size, offset));
}

static int on_write(const char *path, const char *bytes, size_t size, off_t offset, Open *file) {
  return answer(pwrite(file->fh, bytes, size, offset));
}

static void serve(struct fuse_session *session) {
  enum { STATX = 52, UNKNOWN = 0 };
  struct fuse_buf request = {0};
  while (!fuse_session_exited(session) && fuse_session_receive_buf(session, &request) > 0) {
    // conda-forge's libfuse 3.18 never answers statx. It refuses what it does not know, and the kernel asks getattr.
    struct fuse_in_header *header = request.mem;
    if (header->opcode == STATX) header->opcode = UNKNOWN;
    fuse_session_process_buf(session, &request);
  }
}

#define HANDLE(name) .name = on_##name

int main(int count, char **words) {
  static const struct fuse_operations operations = {
      HANDLE(init),    HANDLE(getattr),  HANDLE(readdir), HANDLE(readlink), HANDLE(rename),
      HANDLE(create),  HANDLE(open),     HANDLE(release), HANDLE(mkdir),    HANDLE(rmdir),
      HANDLE(unlink),  HANDLE(link),     HANDLE(symlink), HANDLE(chmod),    HANDLE(chown),
      HANDLE(utimens), HANDLE(truncate), HANDLE(read),    HANDLE(write),
  };
  store = words[1];
  umask(0);
  struct fuse *fuse = fuse_new(&(struct fuse_args)FUSE_ARGS_INIT(1, words), &operations, sizeof operations, NULL);
  if (!fuse || fuse_mount(fuse, words[count - 1]) != 0) return 1;
  fuse_set_signal_handlers(fuse_get_session(fuse));
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (count == 3) serve(fuse_get_session(fuse));
  fuse_unmount(fuse);
}
