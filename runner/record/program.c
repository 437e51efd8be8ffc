#include "runner/record/program.h"
#include "common/alloc.h"
#include "common/file.h"
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define RECORDER_FILE "microflow-recorder"

/* Linux's limits on a script's first line, and on scripts that interpret scripts. */
enum { HEAD_BYTES = 256, MOST_INTERPRETERS = 4 };

static char *seen_from_here(const struct record_request *request, const char *path)
{
    return request->directory ? path_join(request->directory, path) : xstrdup(path);
}

static const char *search_path(const struct record_request *request)
{
    const char *path = getenv("PATH");
    for (const char *const *variable = request->environment; variable && *variable; variable++)
        if (!strncmp(*variable, "PATH=", 5))
            path = *variable + 5;
    return path ? path : "/bin:/usr/bin";
}

static bool is_executable(const struct record_request *request, const char *path)
{
    char *here = seen_from_here(request, path);
    struct stat status;
    bool found = stat(here, &status) == 0 && S_ISREG(status.st_mode) && access(here, X_OK) == 0;
    free(here);
    return found;
}

static char *look_up(const struct record_request *request, const char *name, struct error *err)
{
    if (strchr(name, '/'))
        return xstrdup(name);
    char *directories = xstrdup(search_path(request)), *found = NULL;
    for (char *rest = directories; rest && !found;) {
        const char *directory = strsep(&rest, ":");
        char *path = xformat("%s/%s", *directory ? directory : ".", name);
        if (is_executable(request, path))
            found = path;
        else
            free(path);
    }
    free(directories);
    char *here = seen_from_here(request, name);
    if (!found && *name && path_exists(here))
        error_format(err, ERROR_INPUT, 0, "'%s' is not in PATH; for the file of that name, write ./%s", name, name);
    else if (!found && strchr(name, ' '))
        error_format(err, ERROR_INPUT, 0,
                     "'%s' is not in PATH; give each word apart, or for a shell's command write sh -c '...'", name);
    else if (!found)
        error_format(err, ERROR_INPUT, 0, "'%s' is not in PATH", name);
    free(here);
    return found;
}

struct head {
    char bytes[HEAD_BYTES + 1];
    size_t count;
    mode_t mode;
};

static bool read_head(const char *path, struct head *head, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_system(err, ERROR_INPUT, errno, "cannot run %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(err, "cannot run %s: it is %s", path, S_ISDIR(status.st_mode) ? "a directory" : "no file");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = descriptor < 0 ? -1 : read(descriptor, head->bytes, HEAD_BYTES);
    bool ok = count >= 0 || error_system(err, ERROR_INPUT, errno, "cannot read %s", path);
    if (descriptor >= 0)
        close(descriptor);
    head->count = ok ? (size_t)count : 0;
    head->mode = status.st_mode;
    return ok;
}

static bool check_elf(const char *path, const struct head *head, enum instruction_set *set, struct error *err)
{
    Elf64_Ehdr header;
    memcpy(&header, head->bytes, sizeof header);
    if (header.e_ident[EI_CLASS] == ELFCLASS32)
        return error_set(err, "%s is a 32-bit program; only 64-bit programs can be recorded", path);
    if (head->count < sizeof header || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return error_set(err, "cannot run %s: it is an ELF file, but no whole executable", path);
    if (header.e_machine != EM_X86_64 && header.e_machine != EM_RISCV)
        return error_set(err,
                         "%s is for another machine (ELF machine %u); programs for x86-64 and RISC-V can be recorded",
                         path, header.e_machine);
    *set = header.e_machine == EM_RISCV ? SET_RV64GC : SET_X86_64;
    return true;
}

static bool check_permission(const char *path, const struct head *head, struct error *err)
{
    if (access(path, X_OK) != 0)
        return error_set(err, "cannot run %s: it is not executable", path);
    return !(head->mode & (S_ISUID | S_ISGID)) ||
           error_set(err, "%s is set-user-ID or set-group-ID, which Valgrind cannot run; record a copy of it", path);
}

static bool check_file(const struct record_request *request, const char *name, unsigned depth,
                       enum instruction_set *set, struct error *err);

static bool check_script(const struct record_request *request, const char *path, struct head *head, unsigned depth,
                         struct error *err)
{
    if (strncmp(head->bytes, "#!", 2) != 0)
        return !memchr(head->bytes, 0, head->count) ||
               error_set(err, "cannot run %s: it is neither an ELF executable nor a script", path);
    if (depth == MOST_INTERPRETERS)
        return error_set(err, "cannot run %s: its interpreters are scripts without end", path);
    char *interpreter = head->bytes + 2 + strspn(head->bytes + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    enum instruction_set set;
    return !*interpreter || check_file(request, interpreter, depth + 1, &set, err) ||
           error_wrap(err, "the interpreter of %s", path);
}

static bool check_file(const struct record_request *request, const char *name, unsigned depth,
                       enum instruction_set *set, struct error *err)
{
    char *path = seen_from_here(request, name);
    struct head head = {0};
    *set = SET_X86_64;
    bool ok = read_head(path, &head, err);
    bool is_elf = !memcmp(head.bytes, ELFMAG, SELFMAG);
    ok = ok && (!is_elf || check_elf(path, &head, set, err)) &&
         (*set == SET_RV64GC || check_permission(path, &head, err)) &&
         (is_elf || check_script(request, path, &head, depth, err));
    free(path);
    return ok;
}

bool record_find_target(const struct record_request *request, struct record_target *target, struct error *err)
{
    target->path = look_up(request, request->command[0], err);
    if (target->path && check_file(request, target->path, 0, &target->set, err))
        return true;
    free(target->path);
    target->path = NULL;
    return false;
}

static char *find_near(const char *directory, struct error *err)
{
    static const char *const places[] = {RECORDER_FILE, RECORDER_FROM_PROGRAM "/" RECORDER_FILE};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *path = path_join(directory, places[i]);
        if (path_exists(path))
            return path;
        free(path);
    }
    error_format(err, ERROR_INPUT, 0,
                 "the recorder is missing: " RECORDER_FILE " is neither in %s nor in %s/" RECORDER_FROM_PROGRAM
                 ". It is built only where Valgrind 3.19 or later is installed: install valgrind, and build again",
                 directory, directory);
    return NULL;
}

char *record_find_recorder(struct error *err)
{
    struct utsname host;
    if (uname(&host) == 0 && strcmp(host.machine, "x86_64") != 0) {
        error_format(err, ERROR_INPUT, 0,
                     "this host is %s, and recording needs an x86-64 host; a recording that was made on one can be "
                     "simulated here",
                     host.machine);
        return NULL;
    }
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) {
        error_format(err, ERROR_IO, errno, "cannot find the recorder, for lack of /proc/self/exe");
        return NULL;
    }
    char *directory = path_directory(program), *found = find_near(directory, err);
    free(directory);
    free(program);
    return found;
}
