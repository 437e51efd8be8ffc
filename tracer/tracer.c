#include "tracer/tracer.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/json.h"
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void give_error(struct mt_error *error, const struct error *err)
{
    if (error)
        snprintf(error->text, sizeof error->text, "%s", err->text);
}

static struct trace_domains *load_domains(const struct mt_options *options, struct error *err)
{
    json_t *documents = json_array();
    const char **names = xcalloc(options->domain_count, sizeof *names);
    bool loaded = true;
    for (size_t i = 0; loaded && i < options->domain_count; i++) {
        const struct mt_domain *domain = &options->domains[i];
        names[i] = domain->path;
        json_t *document = NULL;
        if (domain->text)
            document = json_parse_text(domain->text, strlen(domain->text), names[i] ? names[i] : "domain", err);
        else if (domain->path)
            document = json_read_file(domain->path, err);
        else
            error_format(err, ERROR_INPUT, 0, "domain %zu has neither a path nor a text", i + 1);
        loaded = document != NULL;
        if (loaded && json_array_append_new(documents, document) != 0)
            alloc_fail();
    }
    struct trace_domains *domains = loaded ? trace_domains_create(documents, names, err) : NULL;
    json_decref(documents);
    free(names);
    return domains;
}

/* The description goes first, so that what is left never looks complete. */
static bool clear_directory(const char *directory, struct error *err)
{
    if (!file_make_directories(directory, err))
        return false;
    DIR *listing = opendir(directory);
    if (!listing)
        return error_system(err, ERROR_IO, errno, "cannot read %s", directory);
    int number = unlinkat(dirfd(listing), TRACE_DESCRIPTION, 0) == 0 || errno == ENOENT ? 0 : errno;
    for (const struct dirent *entry; !number && (entry = readdir(listing));)
        if (strncmp(entry->d_name, TRACE_PARTITION_PREFIX, strlen(TRACE_PARTITION_PREFIX)) == 0)
            number = unlinkat(dirfd(listing), entry->d_name, 0) == 0 ? 0 : errno;
    closedir(listing);
    return !number || error_system(err, ERROR_IO, number, "cannot remove the old trace in %s", directory);
}

static void destroy(struct mt_tracer *tracer)
{
    for (int kind = 0; kind < TRACE_MAX_KINDS; kind++)
        trace_registry_free(&tracer->registries[kind]);
    free(tracer->tenants.words);
    trace_domains_destroy(tracer->domains);
    json_decref(tracer->description);
    pthread_mutex_destroy(&tracer->lock);
    free(tracer->directory);
    free(tracer);
}

static bool start(struct mt_tracer *tracer, struct mt_options options, struct error *err)
{
    tracer->locking = !options.single_producer;
    tracer->tenants.record_words = TENANT_WORDS;
    tracer->domains = load_domains(&options, err);
    if (!tracer->domains || !clear_directory(options.directory, err))
        return false;
    /* Absolute, since the simulator may change its working directory. */
    options.directory = tracer->directory = realpath(options.directory, NULL);
    tracer->description = json_object();
    bool ready = tracer->directory && tracer->description;
    for (int i = 0; ready && i < tracer->domains->kind_count; i++) {
        const struct trace_kind *kind = &tracer->domains->kinds[i];
        ready = trace_registry_init(&tracer->registries[i],
                                    kind->shared ? RESOURCE_WORDS : FLOW_KEPT + (size_t)kind->kept.count);
    }
    if (!ready)
        return error_system(err, ERROR_IO, errno, "cannot start the trace");
    return trace_queue_start(&tracer->queue, tracer->domains, &options, err);
}

static bool check_options(const struct mt_options *options, struct error *err)
{
    if (!options || options->size != sizeof *options)
        return error_set(err, "mt_options.size must be sizeof(struct mt_options), from this library's header");
    if (!options->directory || !options->directory[0] || !options->domains)
        return error_set(err, "mt_options needs a directory and at least one domain");
    return true;
}

struct mt_tracer *mt_open(const struct mt_options *options, struct mt_error *error)
{
    struct error err = {ERROR_IO, "cannot start the trace: out of memory"};
    struct mt_tracer *tracer =
        check_options(options, &err) ? aligned_alloc(_Alignof(struct mt_tracer), sizeof *tracer) : NULL;
    if (tracer) {
        memset(tracer, 0, sizeof *tracer);
        pthread_mutex_init(&tracer->lock, NULL);
        if (start(tracer, *options, &err))
            return tracer;
        destroy(tracer);
    }
    give_error(error, &err);
    return NULL;
}

int mt_event(const struct mt_tracer *tracer, const char *name)
{
    return tracer ? trace_event_find(tracer->domains, name) : -1;
}

uint64_t mt_kind(const struct mt_tracer *tracer, const char *name)
{
    int kind = tracer ? trace_kind_find(tracer->domains, name) : -1;
    return kind < 0 ? MT_NULL : (uint64_t)kind << TRACE_KIND_SHIFT;
}

bool mt_failed(const struct mt_tracer *tracer)
{
    return tracer->failed || tracer->queue.failed;
}

void mt_describe(struct mt_tracer *tracer, const char *key, const char *json)
{
    struct error err = {ERROR_INPUT, "the key is not UTF-8"};
    json_t *value = json_parse_text(json, strlen(json), "its value", &err);
    pthread_mutex_lock(&tracer->lock);
    if (json_object_set_new(tracer->description, key, value) != 0 && !tracer->failed) {
        error_prefix(&err, "describing '%s'", key);
        tracer->err = err;
        tracer->failed = true;
    }
    pthread_mutex_unlock(&tracer->lock);
}

static bool write_description(const struct mt_tracer *tracer, const struct mt_totals *totals, struct error *err)
{
    json_t *root =
        json_pack("{si sI sI sI sO sO}", "version", TRACE_VERSION, "partitions", (json_int_t)totals->partitions,
                  "events", (json_int_t)totals->events, "dropped", (json_int_t)totals->dropped, "description",
                  tracer->description, "domains", tracer->domains->documents);
    char *path = path_join(tracer->directory, TRACE_DESCRIPTION);
    bool done = root ? json_write_file(path, root, err) : error_system(err, ERROR_IO, ENOMEM, "cannot write %s", path);
    free(path);
    json_decref(root);
    return done;
}

bool mt_close(struct mt_tracer *tracer, struct mt_totals *totals, struct mt_error *error)
{
    struct mt_totals counted;
    struct error err;
    if (!tracer->failed)
        trace_release_all(tracer);
    bool done = trace_queue_stop(&tracer->queue, &counted, &err) && !tracer->failed &&
                write_description(tracer, &counted, &err);
    if (!done)
        give_error(error, tracer->failed ? &tracer->err : &err);
    if (totals)
        *totals = counted;
    destroy(tracer);
    return done;
}
