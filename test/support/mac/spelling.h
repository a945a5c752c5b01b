// Shared by both stand-ins. Only ASCII letters are taken for the same in either case.
#define _GNU_SOURCE
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// Overwrites each name of `path` after its first `skip` bytes with the spelling that its folder lists.
static void spell_as_listed(char *path, size_t skip) {
  for (char *slash = strchr(path + skip, '/'); slash; slash = strchr(slash + 1, '/')) {
    size_t length = strcspn(slash + 1, "/");
    *slash = '\0';
    DIR *folder = opendir(path);
    *slash = '/';
    if (!folder) return;
    for (struct dirent *entry; (entry = readdir(folder));)
      if (strlen(entry->d_name) == length && strncasecmp(entry->d_name, slash + 1, length) == 0)
        memcpy(slash + 1, entry->d_name, length);
    closedir(folder);
  }
}
