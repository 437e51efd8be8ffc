/* The first stack holds the number of arguments, the arguments, a null, the environment, a null, and the auxiliary
 * vector: pairs of a type and a value, up to a type of 0. */
#include "recorder/disguise.h"

enum { AUXILIARY_ENTRY = 9 };

#define PRELOAD "LD_PRELOAD="

const HChar *get_variable(const HChar *name) ORIGINAL(vgPlain_getenv);
const HChar *get_variable_or_launcher(const HChar *name) REPLACES(vgPlain_getenv);

const HChar *get_variable_or_launcher(const HChar *name)
{
    static HChar own_path[VKI_PATH_MAX];
    if (VG_(strcmp)(name, "VALGRIND_LAUNCHER") != 0)
        return get_variable(name);
    return VG_(readlink)("/proc/self/exe", own_path, sizeof own_path - 1) > 0 ? own_path : NULL;
}

/* At an exec, Valgrind would edit the environment for its launcher. */
void add_no_variable(void) REPLACES(vgPlain_env_setenv);
void remove_no_variable(void) REPLACES(vgPlain_env_remove_valgrind_env_stuff);

void add_no_variable(void)
{
}

void remove_no_variable(void)
{
}

static UWord *auxiliary_vector(void)
{
    HChar **variable = VG_(client_envp);
    while (*variable)
        variable++;
    return (UWord *)(variable + 1);
}

static UWord *find_auxiliary(UWord type)
{
    UWord *pair = auxiliary_vector();
    while (pair[0] && pair[0] != type)
        pair += 2;
    return pair;
}

/* Valgrind has put its library at the front of the variable, or else added the variable. */
static void remove_preload(void)
{
    for (HChar **variable = VG_(client_envp); *variable; variable++) {
        if (VG_(strncmp)(*variable, PRELOAD, sizeof PRELOAD - 1) != 0)
            continue;
        HChar *value = *variable + sizeof PRELOAD - 1, *own = VG_(strchr)(value + VG_(strlen)(VG_(libdir)), ':');
        if (!own) {
            VG_(memmove)(variable, variable + 1, (Addr)(find_auxiliary(0) + 2) - (Addr)(variable + 1));
            return;
        }
        VG_(memmove)(value, own + 1, VG_(strlen)(own));
    }
}

static HChar **find_arguments(void)
{
    HChar **arguments = VG_(client_envp) - 1;
    for (UWord count = 0; (UWord)arguments[-1] != count; count++)
        arguments--;
    return arguments;
}

/* Valgrind has put the file's path there. A script's first argument is its interpreter, as it is natively. */
static void restore_first_argument(HChar **arguments, const HChar *wanted)
{
    Bool is_script = VG_(client_envp) - arguments > VG_(sizeXA)(VG_(args_for_client)) + 2;
    SizeT room = VG_(strlen)(arguments[0]), length = VG_(strlen)(wanted);
    if (!is_script && length <= room)
        arguments[0] = VG_(strcpy)(arguments[0] + room - length, wanted);
}

struct first_stack disguise_first_stack(const HChar *first_argument)
{
    HChar **arguments = find_arguments();
    remove_preload();
    if (first_argument)
        restore_first_argument(arguments, first_argument);
    return (struct first_stack){arguments, find_auxiliary(AUXILIARY_ENTRY)[1]};
}
