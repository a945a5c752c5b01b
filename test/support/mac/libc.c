// For LD_PRELOAD. Under the folder MAC_VOLUME, realpath and getcwd spell names as the disk does, like Apple's.
// Each flush adds a line to the file FLUSH_LOG.
#include "spelling.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static char *respelled(char *path) {
  const char *volume = getenv("MAC_VOLUME");
  if (path && volume && strncmp(path, volume, strlen(volume)) == 0) spell_as_listed(path, strlen(volume));
  return path;
}

char *realpath(const char *path, char *result) {
  // The oldest version of this function cannot allocate its result.
  char *found = canonicalize_file_name(path);
  if (!found || !result) return respelled(found);
  strcpy(result, respelled(found));
  free(found);
  return result;
}

char *getcwd(char *result, size_t size) {
  return respelled(((typeof(getcwd) *)dlsym(RTLD_NEXT, "getcwd"))(result, size));
}

static void log_flush(const char *name) {
  const char *log = getenv("FLUSH_LOG");
  int descriptor = log ? open(log, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
  if (descriptor < 0) return;
  dprintf(descriptor, "%s\n", name);
  close(descriptor);
}

#define LOGGED(name) \
  int name(int descriptor) { \
    log_flush(#name); \
    return ((typeof(name) *)dlsym(RTLD_NEXT, #name))(descriptor); \
  }

LOGGED(fsync)
LOGGED(fdatasync)
LOGGED(syncfs)
