#include "common/command_line.h"
#include "common/file.h"
#include "common/number.h"
#include "common/text.h"
#include "tests/support/check.h"
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_line(json_t *words, const char *expected)
{
    char *line = command_line_for_shell(words);
    CHECK_TEXT(line, expected);
    free(line);
    json_decref(words);
}

TEST(words_are_quoted_only_as_far_as_they_need)
{
    check_line(json_pack("[sssss]", "sim", "--set", "l1d.size=64K", "", "it's m\xc3\xa1s"),
               "sim --set l1d.size=64K '' 'it'\\''s m\xc3\xa1s'");
    check_line(json_pack("[s]", "a\t\n\033[2Jb"), "'a'$'\\t\\n\\033''[2Jb'");
    check_line(json_pack("[s]", "a\xc2\x9bz\xe2\x80\xa8z"), "'a'$'\\302\\233''z'$'\\342\\200\\250''z'");
}

TEST(a_line_that_the_first_release_stored_becomes_printable_and_stays_so)
{
    char *once = command_line_printable("sim -- 'a\tb'"), *twice = command_line_printable(once);
    CHECK_TEXT(once, "sim -- 'a'$'\\t''b'");
    CHECK_TEXT(twice, once);
    free(once);
    free(twice);
}

static void run_bash(char *line, const char *output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT, 0600);
    pid_t child;
    int status, failure = posix_spawnp(&child, "bash", &actions, NULL, (char *[]){"bash", "-c", line, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(!failure && waitpid(child, &status, 0) == child && status == 0);
}

TEST(bash_gets_random_bytes_back_exactly)
{
    static const char awkward[] = "'\\$\"`!* \t\n\r\001\033\177\3770n";
    json_t *words = json_pack("[ss]", "printf", "%s\\0");
    struct text_stream expected;
    FILE *out = text_open(&expected);
    uint64_t seed = 1;
    for (int i = 0; i < 400; i++) {
        char word[8] = "";
        for (size_t at = 0, length = random_next(&seed) % sizeof word; at < length; at++)
            word[at] = i % 2 ? awkward[random_next(&seed) % strlen(awkward)] : (char)(1 + random_next(&seed) % 255);
        json_array_append_new(words, json_string_nocheck(word));
        fwrite(word, 1, strlen(word) + 1, out);
    }
    char *wanted = text_close(&expected), *line = command_line_for_shell(words);
    size_t printable = 0, bytes = 0;
    while (line[printable] >= ' ' && line[printable] <= '~')
        printable++;
    CHECK_EQUAL(printable, strlen(line));

    const char *output = check_scratch_path("words");
    run_bash(line, output);
    struct error err;
    char *got = file_read(output, 1 << 20, &bytes, &err);
    CU_ASSERT(got && bytes == expected.bytes && !memcmp(got, wanted, bytes));
    free(got);
    free(line);
    free(wanted);
    json_decref(words);
}
