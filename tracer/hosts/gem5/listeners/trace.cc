#include "trace.hh"

#include "base/cprintf.hh"

#include <array>
#include <cstdlib>
#include <iostream>
#include <microtracer.h>
#include <type_traits>

namespace gem5::microflow
{
namespace
{

static_assert(none == MT_NULL);

// Unlike gem5's fatal(), it leaves the reason as the last line, which a campaign quotes.
[[noreturn]] void stop(const mt_error &error)
{
    std::cerr << "Microflow: " << error.text << '\n';
    std::exit(1);
}

using Texts = std::vector<std::string>;

std::string join(const Texts &items, const std::string &quote = "")
{
    std::string text;
    for (const std::string &item : items)
        text += (text.empty() ? "" : ", ") + quote + item + quote;
    return text;
}

struct Domain {
    Texts resources, events, rules;

    void add(const std::string &name, const std::string &members, const Texts &parameters, const std::string &rule)
    {
        events.push_back(csprintf(R"({"name": "%s", %s, "parameters": [%s]})", name, members, join(parameters, "\"")));
        rules.push_back(csprintf(R"("%s": [{%s}])", name, rule));
    }

    void add_mshrs(const std::string &kind)
    {
        std::string rule = csprintf(R"("kind": "%s", "handle": "mshr", "op": )", kind), silent = R"("write": false)";
        resources.push_back(kind);
        add(kind + ".alloc", silent, {"mshr:handle", "tenant:flow"}, rule + R"("alloc_shared", "tenant": "tenant")");
        add(kind + ".join", silent, {"mshr:handle", "tenant:flow"}, rule + R"("join_shared", "tenant": "tenant")");
        add(kind + ".release", silent, {"mshr:handle"}, rule + R"("release_shared")");
    }
};

#define PARAMETER(column, type) #column ":" #type,
#define WORDS(scope, type, words) "\"" #type "\": [" + join({words(MICROFLOW_WORD)}, "\"") + "]",

std::string domain_text()
{
    const std::string numbered = R"("op": "alloc", "kind": "instruction", "serial": "seq")";
    const std::string of_seq = R"("op": "lookup", "flow": "seq")";
    const Texts instruction = {MICROFLOW_INSTRUCTION_COLUMNS(PARAMETER)};
    Domain domain;
    domain.add("retire", R"("role": "retire", "columns": {"seq": null})", instruction, numbered);
    domain.add("squash", R"("role": "squash", "columns": {"seq": null})", instruction, numbered);
    domain.add("discard", R"("role": "discard", "columns": {"seq": null})", {MICROFLOW_FETCHED_COLUMNS(PARAMETER)},
               numbered);
    domain.add("stall", R"("role": "stall")", {MICROFLOW_STALL_COLUMNS(PARAMETER)}, of_seq);
    domain.add("flush", R"("role": "flush")", {MICROFLOW_FLUSH_COLUMNS(PARAMETER)}, of_seq);
    domain.add("drain", R"("role": "drain")", {MICROFLOW_DRAIN_COLUMNS(PARAMETER)}, of_seq);
    domain.add("request", R"("role": "request", "columns": {"serial": null})", {MICROFLOW_REQUEST_COLUMNS(PARAMETER)},
               R"("op": "spawn", "kind": "request", "serial": "serial", "parent": "parent")");
    domain.add("replacement", R"("role": "replacement")", {MICROFLOW_REPLACEMENT_COLUMNS(PARAMETER)},
               R"("op": "lookup", "flow": "evictor")");
    for (uint64_t level = 0; level < cache_levels; level++)
        domain.add_mshrs(std::string(level_names[level]) + ".mshr");
    return csprintf(R"({"version": 1, "name": "gem5", "flows": ["instruction", "request"], "resources": [%s], )"
                    R"("words": {%s}, "events": [%s], "rules": {%s}})",
                    join(domain.resources, "\""), join({MICROFLOW_VOCABULARIES(WORDS)}), join(domain.events),
                    join(domain.rules));
}

} // namespace

Trace::Trace(std::string directory) : directory(std::move(directory))
{
    open();
}

void Trace::open()
{
    std::string text = domain_text();
    mt_domain domain = {};
    domain.path = "the gem5 domain";
    domain.text = text.c_str();
    mt_options options = {};
    options.size = sizeof options;
    options.directory = directory.c_str();
    options.domains = &domain;
    options.domain_count = 1;
    options.single_producer = true;
    // A second thread would make every allocation in gem5 take a lock, which costs more than all the tracing.
    options.queue = MT_DIRECT;
    mt_error error = {};
    tracer = mt_open(&options, &error);
    if (!tracer)
        stop(error);

    auto find = [this](const std::string &name) { return mt_event(tracer, name.c_str()); };
    events = {find("retire"),  find("squash"),      find("discard"),
              find("stall"),   find("flush"),       find("drain"),
              find("request"), find("replacement"), {}};
    for (uint64_t level = 0; level < cache_levels; level++) {
        std::string kind = std::string(level_names[level]) + ".mshr";
        events.mshr[level] = {find(kind + ".alloc"), find(kind + ".join"), find(kind + ".release")};
    }
    first_request = mt_kind(tracer, "request");
}

void Trace::restart()
{
    abandon();
    open();
}

void Trace::abandon()
{
    // The library never seals a trace in which a call has failed.
    mt_describe(tracer, "abandoned", "not JSON");
    mt_close(tracer, nullptr, nullptr);
    tracer = nullptr;
    recording = false;
}

void Trace::seal()
{
    mt_error error = {};
    bool sealed = mt_close(tracer, nullptr, &error);
    tracer = nullptr;
    recording = false;
    if (!sealed)
        stop(error);
}

void Trace::check()
{
    if (mt_failed(tracer))
        seal();
}

void Trace::describe(const std::string &key, const std::string &json)
{
    mt_describe(tracer, key.c_str(), json.c_str());
}

void Trace::store_program(const std::string &elf)
{
    mt_store_program(tracer, elf.data(), elf.size());
}

uint64_t Trace::request_flow(uint64_t serial) const
{
    return first_request + serial;
}

template <class Row> void Trace::emit(int event, uint64_t cycle, const Row &row)
{
    static_assert(std::has_unique_object_representations_v<Row>, "a row is its arguments, one after the other");
    if (recording)
        mt_emit(tracer, event, cycle, reinterpret_cast<const uint64_t *>(&row));
}

void Trace::retire(uint64_t cycle, const InstructionRow &row)
{
    emit(events.retire, cycle, row);
}

void Trace::squash(uint64_t cycle, const InstructionRow &row)
{
    emit(row.dispatch_cycle == none ? events.discard : events.squash, cycle, row);
}

void Trace::stall(uint64_t cycle, const StallRow &row)
{
    emit(events.stall, cycle, row);
}

void Trace::flush(uint64_t cycle, const FlushRow &row)
{
    emit(events.flush, cycle, row);
}

void Trace::drain(uint64_t cycle, const DrainRow &row)
{
    emit(events.drain, cycle, row);
}

void Trace::replacement(uint64_t cycle, const ReplacementRow &row)
{
    emit(events.replacement, cycle, row);
}

void Trace::request(uint64_t cycle, const RequestRow &row, const std::vector<Tenant> &joiners)
{
    using Tenancy = std::array<uint64_t, 2>;
    const MshrEvents &mshr = events.mshr[row.cache];
    emit(events.request, cycle, row);
    emit(mshr.alloc, row.acquire_cycle, Tenancy{row.serial, request_flow(row.serial)});
    for (const Tenant &joiner : joiners)
        emit(mshr.join, joiner.cycle, Tenancy{row.serial, joiner.flow});
    if (row.end_cycle != none)
        emit(mshr.release, row.end_cycle, row.serial);
}

} // namespace gem5::microflow
