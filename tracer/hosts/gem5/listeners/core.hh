// One O3 core and its trace. The core is watched from its first cycle, so that the instructions in flight are whole
// when the window opens. The window is open from the core's next tick after `open_window` until `close_window`.
#ifndef MICROFLOW_CORE_HH
#define MICROFLOW_CORE_HH

#include "counters.hh"
#include "execution.hh"
#include "stalls.hh"

#include <functional>

namespace gem5::microflow
{

class Core
{
  public:
    // `on_tick` is called before each tick of the core, and may open and close windows.
    Core(o3::CPU &cpu, std::vector<CacheAtLevel> hierarchy, const std::string &directory,
         std::function<void(Core &)> on_tick);

    // Drops what was traced so far. It does nothing once the window has closed.
    void open_window();
    void close_window();
    void statistics_were_reset();
    // `description` has JSON values. `program` is the content of an ELF file, or is empty.
    void seal(const std::map<std::string, std::string> &description, const std::string &program);

    bool has_run() const;
    // With the one that is about to begin.
    uint64_t cycles_run() const;

    o3::CPU &cpu;

  private:
    using Stage = void (Core::*)(o3::DynInst &, Instruction &);

    void listen();
    void listen_to_stage(const char *point, Stage stage);
    void tick();
    void end_cycle(uint64_t next);
    void read_signals();
    void read_commit_squash(const o3::TimeStruct::CommitComm &signal);
    void squash(uint64_t first, const Redirect &redirect);
    void remove(uint64_t first, uint64_t cycle, const Redirect &redirect);

    void renamed(o3::DynInst &renamed, Instruction &instruction);
    void dispatched(o3::DynInst &dispatched, Instruction &instruction);
    void executed(o3::DynInst &executed, Instruction &instruction);
    void wrote_back(o3::DynInst &finished, Instruction &instruction);
    void committed(o3::DynInst &committed, Instruction &instruction);
    void place_after_previous(o3::DynInst &committed, Instruction &instruction);
    void note_data(const o3::DynInst &committed, Instruction &instruction);

    const BaseO3CPUParams &parameters;
    const std::vector<CacheAtLevel> hierarchy;
    const std::function<void(Core &)> on_tick;
    Trace trace;
    Instructions instructions;
    Frontend frontend;
    Allocation allocation;
    Execution execution;
    Stores stores;
    Stalls stalls;
    Caches caches;

    enum class Window { opening, open, closed } window = Window::opening;
    uint64_t first_tick = none, last_tick = none, start_cycle = none;
    bool cycle_is_open = false, changing_state = false;
    Counters counters_at_start; // empty if gem5 has reset them since

    struct {
        uint64_t pc = none, micro_op = 0;
        bool continues = false, taken = false;
    } previous; // the last to commit
    Listeners listeners;
};

} // namespace gem5::microflow

#endif
