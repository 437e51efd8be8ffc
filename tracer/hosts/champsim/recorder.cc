#include "recorder.hh"

namespace microflow
{
Recorder::Recorder(const char *directory, champsim::chrono::picoseconds core_period) : period(core_period)
{
    mt_domain domain{"ChampSim's domain", domain_text};
    mt_options options{};
    options.size = sizeof options;
    options.directory = directory;
    options.domains = &domain;
    options.domain_count = 1;
    options.single_producer = true;
    mt_error error{};
    tracer = mt_open(&options, &error);
    if (!tracer)
        throw Error(error.text);
    first_request = mt_kind(tracer, "request");
}

int Recorder::event(const std::string &name) const
{
    return mt_event(tracer, name.c_str());
}

ResourceEvents Recorder::resource(Level cache, const char *kind) const
{
    std::string name = std::string(level_names[static_cast<size_t>(cache)]) + "." + kind;
    return {event(name + ".alloc"), event(name + ".join"), event(name + ".release")};
}

void Recorder::describe(const char *key, const std::string &json)
{
    mt_describe(tracer, key, json.c_str());
}

bool Recorder::failed() const
{
    return mt_failed(tracer);
}

void Recorder::seal()
{
    mt_error error{};
    if (!mt_close(tracer, nullptr, &error))
        throw Error(error.text);
}

RequestRow Recorder::new_request(Level cache)
{
    RequestRow row;
    row.serial = requests++;
    row.cache = cache;
    row.start = row.acquire = now;
    return row;
}
} // namespace microflow
