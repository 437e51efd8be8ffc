#include "reduce/fixes/offer.h"
#include "common/alloc.h"
#include "reduce/fixes/change.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MEANING_BYTES = 128, MOST_TIMES = 1 << 10 };

/* Null if the change alters nothing. */
static struct candidate *add(struct offers *offers, const struct machine *changed, double wins, const char *meaning)
{
    struct candidates *list = offers->list;
    char *change = change_between(list->machine, changed, list->source);
    size_t place = 0;
    while (place < list->count && strcmp(list->at[place].change, change) != 0)
        place++;
    if (*change && place == list->count) {
        ARRAY_RESERVE(list->at, list->capacity, place + 1);
        list->at[list->count++] =
            (struct candidate){xstrdup(change), xstrdup(meaning), change_between(changed, list->machine, list->source),
                               .finding = offers->rank};
    }
    free(change);
    if (place == list->count)
        return NULL;
    /* Findings may overlap, so each takes its share of what the others have left. */
    list->at[place].estimate += (1 - list->at[place].estimate) * wins * offers->gain;
    return &list->at[place];
}

void offer(struct offers *offers, struct machine changed, double wins, const char *meaning, ...)
{
    char words[MEANING_BYTES];
    va_list arguments;
    va_start(arguments, meaning);
    vsnprintf(words, sizeof words, meaning, arguments);
    va_end(arguments);
    add(offers, &changed, wins, words);
}

void offer_larger(struct offers *offers, struct machine changed, struct machine larger, double wins,
                  const char *meaning)
{
    struct candidate *candidate = add(offers, &changed, wins, meaning);
    char *change = change_between(&offers->machine, &larger, offers->list->source);
    if (candidate && !candidate->larger && strcmp(change, candidate->change) != 0)
        candidate->larger = xstrdup(change);
    free(change);
}

void offer_steps(struct offers *offers, struct machine (*resize)(struct machine, uint32_t times), double wins,
                 const char *meaning)
{
    offer_larger(offers, resize(offers->machine, 2), resize(offers->machine, 4), wins, meaning);
}

uint32_t offer_times_to_cover(int64_t has, int64_t needs)
{
    uint32_t times = 2;
    while (times < MOST_TIMES && has * times < needs)
        times *= 2;
    return times;
}
