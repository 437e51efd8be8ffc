#include "front_end.hh"

namespace microflow
{
namespace
{
Control control_of(branch_type type)
{
    switch (type) {
    case BRANCH_DIRECT_JUMP:
        return Control::jump;
    case BRANCH_INDIRECT:
        return Control::indirect_jump;
    case BRANCH_DIRECT_CALL:
        return Control::call;
    case BRANCH_INDIRECT_CALL:
        return Control::indirect_call;
    case BRANCH_RETURN:
        return Control::function_return;
    case NOT_BRANCH:
        return Control::plain;
    default:
        return Control::conditional;
    }
}

Squash mispredict_of(const ooo_model_instr &entry)
{
    if (!entry.branch_mispredicted)
        return Squash::no;
    switch (control_of(entry.branch)) {
    case Control::conditional:
        return entry.branch_taken == entry.branch_prediction ? Squash::btb : Squash::conditional;
    case Control::indirect_jump:
    case Control::indirect_call:
        return Squash::indirect;
    case Control::function_return:
        return Squash::function_return;
    case Control::plain: // the trace flags it as a branch, but it does not write the instruction pointer
        return Squash::unknown;
    default:
        return Squash::btb;
    }
}

Unit unit_of(const ooo_model_instr &entry)
{
    if (entry.source_memory.empty())
        return entry.destination_memory.empty() ? Unit::alu : Unit::store;
    return entry.destination_memory.empty() ? Unit::load : Unit::load_store;
}
} // namespace

FrontEnd::FrontEnd(const O3_CPU &cpu_, InFlight &instructions_, CacheWatcher &l1i_, Recorder &recorder_)
    : cpu(cpu_), instructions(instructions_), l1i(l1i_), recorder(recorder_),
      fetch_to_decode(stage_distance(recorder_, cpu_.DECODE_LATENCY)),
      dib_to_decode(stage_distance(recorder_, cpu_.DIB_HIT_LATENCY))
{
    last_writers.fill(none);
}

void FrontEnd::observe_decode()
{
    const auto &buffer = cpu.DISPATCH_BUFFER;
    while (!buffer.empty() && instructions.decoded <= buffer.back().instr_id) {
        const ooo_model_instr &entry = buffer.at(instructions.decoded - buffer.front().instr_id);
        Instruction &instruction = instructions[instructions.decoded++];
        expect(entry.instr_id == instruction.row.seq && instruction.row.fetch != none, "decodes out of order");
        instruction.row.decode = recorder.now;
        instruction.redirects_at_decode = instruction.row.mispredict != Squash::no && !entry.branch_mispredicted;
        bind_fetch(instruction, entry.decoded ? dib_to_decode : fetch_to_decode);
    }
}

void FrontEnd::arrive(Instruction &instruction)
{
    expect(instruction.fetch_sent.cycle != none, "gets instructions without fetching them");
    const Service &service = l1i.answer_for(instruction.row.pc >> LOG2_BLOCK_SIZE);
    Waits waits = waits_of(service, instruction.fetch_sent, l1i.hit_cycles);
    instruction.arrival = recorder.now;
    instruction.itlb_cycles = waits.translation;
    instruction.icache_cycles =
        waits.mshr + service.missing.overlap({instruction.fetch_sent.cycle + l1i.hit_cycles, recorder.now});
}

void FrontEnd::leave_buffer(Instruction &instruction)
{
    if (instruction.arrival == none)
        arrive(instruction);
    instruction.row.fetch = recorder.now;
}

void FrontEnd::bind_fetch(Instruction &instruction, uint64_t decode_cycles)
{
    InstructionRow &row = instruction.row;
    const Instruction *before = instructions.find(row.seq - 1);
    Cycle previous = before ? before->row.fetch : 0;
    row.fetch = std::max({row.fetch, row.decode - decode_cycles, previous});
    uint64_t gap = row.fetch - previous;
    if (gap && instruction.arrival == row.fetch) {
        row.fetch_wait = std::min(gap - 1, instruction.icache_cycles);
        row.fetch_translation_wait = std::min(gap - 1 - row.fetch_wait, instruction.itlb_cycles);
    }
    if (gap > 1 && instruction.arrival < row.fetch) {
        row.fetch_bound = Bound::fetch_queue;
        row.fetch_source = instructions.dispatched - 1;
    } else if (before && before->redirects_at_decode) {
        row.fetch_bound = Bound::btb;
    } else if (before && before->row.mispredict != Squash::no) {
        row.fetch_bound = Bound::mispredict;
        row.fetch_source = before->row.seq;
    } else {
        row.fetch_bound = gap ? Bound::width : Bound::order;
    }
}

void FrontEnd::observe_arrivals()
{
    const auto &buffer = cpu.IFETCH_BUFFER;
    Flow oldest = buffer.empty() ? instructions.predicted : buffer.front().instr_id;
    expect(oldest <= instructions.predicted, "does not number its instructions 0, 1, 2 and so on");
    while (instructions.fetched < oldest)
        leave_buffer(instructions[instructions.fetched++]);
    first_awaited = std::max(first_awaited, oldest);
    auto entry = buffer.begin() + static_cast<long>(first_awaited - oldest);
    for (Flow seq = first_awaited; seq < instructions.predicted; seq++, ++entry) {
        Instruction &instruction = instructions[seq];
        if (instruction.arrival == none && entry->decoded) // a hit in the buffer of decoded instructions
            instruction.arrival = recorder.now + 1;
        else if (instruction.arrival == none && entry->fetch_completed)
            arrive(instruction);
        else if (instruction.fetch_sent.cycle == none && entry->fetch_issued)
            instruction.fetch_sent = l1i.moment();
        first_awaited += seq == first_awaited && instruction.arrival != none;
    }
    l1i.forget_taken_answers();
}

// Registers still have their architectural names here.
void FrontEnd::enter(const ooo_model_instr &entry)
{
    expect(entry.instr_id == instructions.predicted, "does not number its instructions 0, 1, 2 and so on");
    const Instruction *before = instructions.find(entry.instr_id - 1);
    Instruction &instruction = instructions[instructions.predicted++] = Instruction{};
    InstructionRow &row = instruction.row;
    row.seq = entry.instr_id;
    row.pc = entry.ip.to<uint64_t>();
    row.unit = unit_of(entry);
    row.control = control_of(entry.branch);
    row.mispredict = mispredict_of(entry);
    mispredictions += entry.branch_mispredicted;
    instruction.taken = entry.branch_taken;
    if (before && before->taken)
        row.fetch_break = Break::taken;
    else if (before && before->row.pc >> LOG2_BLOCK_SIZE != block_of(entry.ip))
        row.fetch_break = Break::line;
    if (row.unit != Unit::alu)
        row.data_address = (row.unit == Unit::store ? entry.destination_memory : entry.source_memory)[0].to<uint64_t>();

    Flow *producer = row.producers;
    for (auto source : entry.source_registers)
        if (Flow writer = last_writers[static_cast<uint8_t>(source)]; writer != none) {
            expect(producer != std::end(row.producers), "has instructions with more than four source registers");
            *producer++ = writer;
        }
    for (auto destination : entry.destination_registers)
        last_writers[static_cast<uint8_t>(destination)] = row.seq;
    instruction.writes_register = !entry.destination_registers.empty();
}

void FrontEnd::observe()
{
    observe_decode();
    observe_arrivals();
    const auto &buffer = cpu.IFETCH_BUFFER;
    for (size_t i = instructions.predicted - instructions.fetched; i < buffer.size(); i++)
        enter(buffer[i]);
}
} // namespace microflow
