// What the watchers of caches and of DRAM have in common. A line is a physical block's number; the trace has virtual
// addresses, so that requests can be matched with the instructions' data.
#ifndef MICROFLOW_CHAMPSIM_MEMORY_LEVEL_HH
#define MICROFLOW_CHAMPSIM_MEMORY_LEVEL_HH

#include "recorder.hh"
#include <address.h>
#include <champsim.h>
#include <unordered_map>

namespace microflow
{
inline uint64_t block_of(champsim::address address)
{
    return address.to<uint64_t>() >> LOG2_BLOCK_SIZE;
}

inline uint64_t page_of(champsim::address address)
{
    return address.to<uint64_t>() >> LOG2_PAGE_SIZE;
}

class PageMap
{
  public:
    void learn(champsim::address physical, champsim::address virtual_address)
    {
        virtual_pages[page_of(physical)] = page_of(virtual_address);
    }

    // None for a page table, and for a page that only a prefetcher has touched.
    uint64_t virtual_address(uint64_t line) const
    {
        uint64_t physical = line << LOG2_BLOCK_SIZE;
        auto page = virtual_pages.find(physical >> LOG2_PAGE_SIZE);
        return page == virtual_pages.end() ? none : page->second << LOG2_PAGE_SIZE | physical % PAGE_SIZE;
    }

  private:
    std::unordered_map<uint64_t, uint64_t> virtual_pages;
};

class MemoryLevel : public Watcher
{
  public:
    MemoryLevel(Level level_, Recorder &recorder_, PageMap &pages_)
        : level(level_), recorder(recorder_), pages(pages_), request_event(recorder_.event("request"))
    {
    }

    const Level level;

    // The level above has thrown out a dirty line, to make room for `fill`.
    void expect_writeback(uint64_t line, const RequestRow &fill)
    {
        if (recorder.on())
            writebacks_due[line] = fill;
    }

  protected:
    Recorder &recorder;
    PageMap &pages;

    RequestRow new_request(uint64_t line, Access kind)
    {
        RequestRow row = recorder.new_request(level);
        row.address = pages.virtual_address(line);
        row.kind = kind;
        auto due = kind == Access::writeback ? writebacks_due.find(line) : writebacks_due.end();
        if (due != writebacks_due.end()) {
            descend(row, due->second);
            writebacks_due.erase(due);
        }
        return row;
    }

    void forget_writeback(uint64_t line)
    {
        writebacks_due.erase(line);
    }

    void descend(RequestRow &child, const RequestRow &parent) const
    {
        child.parent = recorder.flow_of(parent);
        child.seq = parent.seq;
        child.pc = parent.pc;
    }

    void write(const RequestRow &row)
    {
        recorder.emit(request_event, recorder.now, row);
    }

  private:
    int request_event;
    std::unordered_map<uint64_t, RequestRow> writebacks_due;
};
} // namespace microflow

#endif
