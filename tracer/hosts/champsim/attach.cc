// Where ChampSim meets the watchers. microflow.mk has the linker send two of ChampSim's calls here: the one that runs
// the whole simulation, and the one that runs a cycle of a component. Without MICROFLOW_TRACE both pass straight on.
#include "machine_watcher.hh"
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <phase_info.h>
#include <tracereader.h>

namespace microflow
{
using Phases = std::vector<champsim::phase_info>;
using Readers = std::vector<champsim::tracereader>;
using Statistics = std::vector<champsim::phase_stats>;

Statistics real_main(champsim::environment &, Phases &, Readers &) asm("__real_" MICROFLOW_MAIN);
Statistics watched_main(champsim::environment &, Phases &, Readers &) asm("__wrap_" MICROFLOW_MAIN);
long real_operate(champsim::operable *, const champsim::chrono::clock &) asm("__real_" MICROFLOW_OPERATE);
long watched_operate(champsim::operable *, const champsim::chrono::clock &) asm("__wrap_" MICROFLOW_OPERATE);

namespace
{
// It outlives the simulation, since the caches keep their taps to the end.
std::optional<MachineWatcher> machine;
uint64_t max_cycles = none;

void report(const std::exception &error)
{
    std::fflush(stdout);
    std::fprintf(stderr, "microflow: %s\n", error.what());
}

// The tracer's thread may still run, so no destructor does.
[[noreturn]] void exit_with(int status)
{
    std::fflush(nullptr);
    std::_Exit(status);
}

uint64_t read_max_cycles()
{
    const char *text = std::getenv("MICROFLOW_MAX_CYCLES");
    if (!text || !*text)
        return none;
    uint64_t cycles = 0;
    auto [end, error] = std::from_chars(text, text + std::strlen(text), cycles);
    if (error != std::errc{} || *end || !cycles)
        throw Error(std::string("MICROFLOW_MAX_CYCLES is '") + text + "', but must be a whole number above 0");
    return cycles;
}

// A trace that fails at the very end does not cost the user ChampSim's statistics.
void seal_after_simulation()
{
    try {
        machine->seal(false);
    } catch (const Error &error) {
        report(error);
        std::atexit([] { exit_with(EXIT_FAILURE); });
    }
}
} // namespace

Statistics watched_main(champsim::environment &environment, Phases &phases, Readers &readers)
{
    const char *directory = std::getenv("MICROFLOW_TRACE");
    if (!directory || !*directory)
        return real_main(environment, phases, readers);
    try {
        max_cycles = read_max_cycles();
        machine.emplace(environment, directory);
        Statistics statistics = real_main(environment, phases, readers);
        seal_after_simulation();
        return statistics;
    } catch (const Error &error) {
        report(error);
        exit_with(EXIT_FAILURE);
    }
}

// ChampSim's clock ticks at the pace of its fastest component, so a call runs one cycle or none.
long watched_operate(champsim::operable *component, const champsim::chrono::clock &clock)
{
    if (!machine || component->current_time >= clock.now())
        return real_operate(component, clock);
    if (uint64_t cycles = machine->cycles_before(clock); cycles > max_cycles || (cycles && machine->failed())) {
        machine->seal(true);
        std::printf("microflow: stopped after %s cycles, which is past MICROFLOW_MAX_CYCLES\n",
                    std::to_string(cycles).c_str());
        exit_with(EXIT_SUCCESS);
    }
    machine->set_time(clock);
    long progress = real_operate(component, clock);
    machine->observe(*component);
    return progress;
}
} // namespace microflow
