#include "fixtures.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness.h"

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place) {
    (void)info, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(void *folder) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *temp_folder(void) {
    const char *parent = getenv("TMPDIR");
    char *folder = textf("%s/await test XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(folder), "cannot create %s: %s", folder, strerror(errno));
    at_test_end(remove_folder, folder);
    return folder;
}

const char *file_write(const char *folder, const char *name, const void *bytes, size_t size) {
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        mkdir(textf("%s/%.*s", folder, (int)(slash - name), name), 0777);
    const char *path = textf("%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    REQUIRE(file && fclose(file) == 0 && written, "cannot write %s: %s", path, strerror(errno));
    return path;
}

char *file_read(const char *path, size_t *size) {
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    struct stat info = {0};
    fstat(fileno(file), &info);
    char *bytes = test_alloc(info.st_size + 1);
    size_t got = fread(bytes, 1, info.st_size, file);
    fclose(file);
    if (size)
        *size = got;
    return bytes;
}

size_t folder_count(const char *folder) {
    DIR *listing = opendir(folder);
    REQUIRE(listing, "expected the folder %s: %s", folder, strerror(errno));
    size_t count = 0;
    for (struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

bool is_pattern(const void *bytes, size_t size) {
    enum { PERIOD = 251 };
    const unsigned char *at = bytes;
    for (size_t i = 0; i < size && i < PERIOD; i++)
        if (at[i] != i)
            return false;
    return size <= PERIOD || memcmp(at, at + PERIOD, size - PERIOD) == 0;
}
