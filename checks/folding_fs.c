/* A FUSE file system that treats names as the default one of macOS does: it keeps a name as it was given, and finds it
 * in any case and in either Unicode form. Everything else is passed through to a real folder.
 *
 *     folding_fs MOUNT_POINT        serves the current folder there
 */
#define FUSE_USE_VERSION 31
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <utf8proc.h>

static int top;

#define RESULT(call) ((call) < 0 ? -errno : 0)
/* Declares `name` as the stored spelling of `path`. */
#define STORED(name, path) char name[2 * PATH_MAX]; find(path, name)

static int is_ascii(const char *name) {
    for (; *name; name++)
        if (*name & 0x80) return 0;
    return 1;
}

static int is_same_name(const char *one, const char *other) {
    if (is_ascii(one) && is_ascii(other)) return !strcasecmp(one, other);
    utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD;
    utf8proc_uint8_t *a = NULL, *b = NULL;
    utf8proc_map((const utf8proc_uint8_t *)one, 0, &a, options);
    utf8proc_map((const utf8proc_uint8_t *)other, 0, &b, options);
    int is_same = a && b && !strcmp((char *)a, (char *)b);
    free(a);
    free(b);
    return is_same;
}

/* Writes to `stored` the path below `top`, with each part that exists as the real folder spells it. */
static void find(const char *path, char *stored) {
    struct stat status;
    sprintf(stored, ".%s", path);
    if (!fstatat(top, stored, &status, AT_SYMLINK_NOFOLLOW)) return;
    const char *name = strrchr(path, '/') + 1;
    char *folder = strndup(path, name - path - 1);
    find(folder, stored);
    free(folder);
    int descriptor = openat(top, stored, O_RDONLY | O_DIRECTORY);
    DIR *entries = descriptor < 0 ? NULL : fdopendir(descriptor);
    struct dirent *entry = NULL;
    while (entries && (entry = readdir(entries)) && !is_same_name(entry->d_name, name)) {}
    sprintf(stored + strlen(stored), "/%s", entry ? entry->d_name : name);
    if (entries) closedir(entries);
}

static void *start(struct fuse_conn_info *connection, struct fuse_config *settings) {
    /* The kernel would cache each spelling of a name apart. */
    settings->entry_timeout = settings->attr_timeout = settings->negative_timeout = 0;
    settings->use_ino = 1;
    return NULL;
}

static int get_status(const char *path, struct stat *status, struct fuse_file_info *file) {
    if (file) return RESULT(fstat(file->fh, status));
    STORED(stored, path);
    return RESULT(fstatat(top, stored, status, AT_SYMLINK_NOFOLLOW));
}

static int list(const char *path, void *buffer, fuse_fill_dir_t fill, off_t offset, struct fuse_file_info *file,
                enum fuse_readdir_flags flags) {
    STORED(stored, path);
    DIR *entries = fdopendir(openat(top, stored, O_RDONLY | O_DIRECTORY));
    if (!entries) return -ENOENT;
    for (struct dirent *entry; (entry = readdir(entries));) {
        struct stat status = {.st_ino = entry->d_ino, .st_mode = DTTOIF(entry->d_type)};
        fill(buffer, entry->d_name, &status, 0, 0);
    }
    return closedir(entries);
}

static int move(const char *from, const char *to, unsigned flags) {
    STORED(old, from);
    STORED(new, to);
    /* From `readme` to `README`, only the spelling changes. */
    if (!strcmp(old, new)) strcpy(strrchr(new, '/'), strrchr(to, '/'));
    return RESULT(renameat2(top, old, top, new, flags));
}

static int create(const char *path, mode_t mode, struct fuse_file_info *file) {
    STORED(stored, path);
    int descriptor = openat(top, stored, file->flags, mode);
    file->fh = descriptor;
    return RESULT(descriptor);
}

static int open_file(const char *path, struct fuse_file_info *file) { return create(path, 0, file); }
static int close_file(const char *path, struct fuse_file_info *file) { return RESULT(close(file->fh)); }

static int read_file(const char *path, char *buffer, size_t size, off_t offset, struct fuse_file_info *file) {
    ssize_t count = pread(file->fh, buffer, size, offset);
    return count < 0 ? -errno : count;
}

static int write_file(const char *path, const char *buffer, size_t size, off_t offset, struct fuse_file_info *file) {
    ssize_t count = pwrite(file->fh, buffer, size, offset);
    return count < 0 ? -errno : count;
}

static int resize(const char *path, off_t size, struct fuse_file_info *file) {
    STORED(stored, path);
    int descriptor = openat(top, stored, O_WRONLY);
    int result = RESULT(ftruncate(descriptor, size));
    close(descriptor);
    return result;
}

static int read_link(const char *path, char *target, size_t size) {
    STORED(stored, path);
    memset(target, 0, size);
    return RESULT(readlinkat(top, stored, target, size - 1));
}

static int make_folder(const char *path, mode_t mode) { STORED(stored, path); return RESULT(mkdirat(top, stored, mode)); }
static int make_node(const char *path, mode_t mode, dev_t device) { STORED(stored, path); return RESULT(mknodat(top, stored, mode, device)); }
static int make_symlink(const char *target, const char *path) { STORED(stored, path); return RESULT(symlinkat(target, top, stored)); }
static int make_link(const char *from, const char *to) { STORED(old, from); STORED(new, to); return RESULT(linkat(top, old, top, new, 0)); }
static int remove_file(const char *path) { STORED(stored, path); return RESULT(unlinkat(top, stored, 0)); }
static int remove_folder(const char *path) { STORED(stored, path); return RESULT(unlinkat(top, stored, AT_REMOVEDIR)); }
static int set_mode(const char *path, mode_t mode, struct fuse_file_info *file) { STORED(stored, path); return RESULT(fchmodat(top, stored, mode, 0)); }
static int set_times(const char *path, const struct timespec times[2], struct fuse_file_info *file) { STORED(stored, path); return RESULT(utimensat(top, stored, times, AT_SYMLINK_NOFOLLOW)); }
static int get_room(const char *path, struct statvfs *room) { return RESULT(fstatvfs(top, room)); }

int main(int count, char **arguments) {
    static const struct fuse_operations operations = {
        .init = start, .getattr = get_status, .readdir = list, .rename = move, .create = create, .open = open_file,
        .release = close_file, .read = read_file, .write = write_file, .truncate = resize, .readlink = read_link,
        .mkdir = make_folder, .mknod = make_node, .symlink = make_symlink, .link = make_link, .unlink = remove_file,
        .rmdir = remove_folder, .chmod = set_mode, .utimens = set_times, .statfs = get_room,
    };
    top = open(".", O_RDONLY | O_DIRECTORY);
    umask(0);
    return fuse_main(count, arguments, &operations, NULL);
}
