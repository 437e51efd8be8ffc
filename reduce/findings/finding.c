#include "reduce/findings/finding.h"
#include <stdlib.h>
#include <string.h>

#define TRAITS_ROW(constant, ...) [constant] = {__VA_ARGS__},
const struct mechanism_traits mechanism_traits[MECHANISM_COUNT] = {MECHANISM_KINDS(TRAITS_ROW)};

const struct gain_basis_traits gain_basis_traits[GAIN_BASIS_COUNT] = {GAIN_BASES(TRAITS_ROW)};

static const char *const basis_names[] = {GAIN_BASES(WORD_NAME)};
const struct vocabulary gain_basis_words = {basis_names, GAIN_BASIS_COUNT};

bool same_text(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

void finding_release(struct finding *finding)
{
    free(finding->function);
    free(finding->file);
    free(finding->via);
    free(finding->module);
    free(finding->caller);
    free(finding->object);
    free(finding->object_words);
    free(finding->phrase);
    free(finding->evidence);
    free(finding->remedy);
}

void findings_release(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_release(&findings->at[i]);
    free(findings->at);
    *findings = (struct findings){0};
}
