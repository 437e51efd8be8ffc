// A small out-of-order simulator with a vocabulary of its own, which toy.json explains to Microflow.
//
//     toy --trace RUN/trace [chase|stream] [ITERATIONS]
//
// Its program is a loop of a load and three additions. In `chase` each load needs the one before it and misses; in
// `stream` the loads are independent, and eight of them share a line.
#include <microtracer.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <set>
#include <string>

namespace
{

constexpr uint64_t width = 2, window_size = 32, hit_cycles = 3, miss_cycles = 50, line_bytes = 64, loop_length = 4;
constexpr uint64_t loop_address = 0x1000, never = UINT64_MAX;

// Positions in toy.json's lists of words.
enum Engine : uint64_t { alu, load };
enum Where : uint64_t { near, far };

class Event
{
  public:
    Event(mt_tracer *tracer, const char *name) : tracer(tracer), number(mt_event(tracer, name))
    {
    }

    template <typename... Arguments> void operator()(uint64_t cycle, Arguments... arguments) const
    {
        const uint64_t values[] = {static_cast<uint64_t>(arguments)...};
        mt_emit(tracer, number, cycle, values);
    }

  private:
    mt_tracer *tracer;
    int number;
};

// Its number is its handle. A pointer would do as well.
struct Op {
    uint64_t number, maker, address;
    Engine engine;
    uint64_t done = never;
};

class Toy
{
  public:
    Toy(mt_tracer *tracer, bool chase, uint64_t iterations)
        : tracer(tracer), chase(chase), total(iterations * loop_length)
    {
    }

    uint64_t run()
    {
        for (; retired < total; now++) {
            retire();
            receive_lines();
            issue();
            dispatch();
            fetch();
        }
        return now;
    }

  private:
    void retire()
    {
        for (uint64_t i = 0; i < width && !window.empty() && window.front().done < now; i++, retired++) {
            gone(now, window.front().number);
            window.pop_front();
        }
    }

    void receive_lines()
    {
        for (auto buffer = buffers.begin(); buffer != buffers.end();) {
            if (buffer->second > now) {
                ++buffer;
                continue;
            }
            arrival(now, buffer->first, line_bytes);
            cached.insert(buffer->first);
            buffer = buffers.erase(buffer);
        }
    }

    bool in_flight(uint64_t number) const
    {
        return number != never && number >= retired;
    }

    void start_load(Op &op)
    {
        uint64_t line = op.address / line_bytes;
        go(now, op.number, cached.count(line) ? near : far);
        if (cached.count(line)) {
            op.done = now + hit_cycles;
        } else if (buffers.count(line)) {
            merge(now, op.number, line);
            op.done = buffers[line];
        } else {
            miss(now, op.number, line, line * line_bytes);
            op.done = buffers[line] = now + miss_cycles;
        }
    }

    void issue()
    {
        for (Op &op : window) {
            if (op.done != never || (in_flight(op.maker) && window[op.maker - retired].done > now))
                continue;
            if (op.engine == load) {
                start_load(op);
            } else {
                go(now, op.number, MT_NULL);
                op.done = now + 1;
            }
            result(op.done, op.number); // an event may be dated ahead
        }
    }

    void dispatch()
    {
        for (uint64_t i = 0; i < width && !fetched.empty() && window.size() < window_size; i++) {
            const Op &op = window.emplace_back(fetched.front());
            fetched.pop_front();
            seated(now, op.number, op.engine);
            if (in_flight(op.maker))
                needs(now, op.number, op.maker);
        }
    }

    void fetch()
    {
        for (; fetched.size() < width && next < total; next++) {
            uint64_t iteration = next / loop_length, place = next % loop_length;
            if (place)
                fetched.push_back({next, next - 1, 0, alu});
            else if (chase)
                fetched.push_back({next, iteration ? next - loop_length : never, iteration * line_bytes, load});
            else
                fetched.push_back({next, never, iteration * sizeof(uint64_t), load});
            born(now, next, loop_address + 4 * place);
        }
    }

    mt_tracer *tracer;
    const Event born{tracer, "born"}, seated{tracer, "seated"}, needs{tracer, "needs"}, go{tracer, "go"},
        miss{tracer, "miss"}, merge{tracer, "merge"}, arrival{tracer, "arrival"}, result{tracer, "result"},
        gone{tracer, "gone"};
    const bool chase;
    const uint64_t total;
    uint64_t now = 0, next = 0, retired = 0;
    std::deque<Op> fetched, window;
    std::map<uint64_t, uint64_t> buffers; // from a line on its way to the cycle of its arrival
    std::set<uint64_t> cached;
};

} // namespace

int main(int count, char **words)
{
    std::string kernel = count > 3 ? words[3] : "chase";
    long long iterations = count > 4 ? std::atoll(words[4]) : 1000;
    if (count < 3 || count > 5 || std::string(words[1]) != "--trace" || (kernel != "chase" && kernel != "stream") ||
        iterations <= 0) {
        std::fputs("usage: toy --trace DIRECTORY [chase|stream] [ITERATIONS]\n", stderr);
        return 2;
    }
    mt_domain domain{TOY_DOMAIN, nullptr};
    mt_options options{};
    options.size = sizeof options;
    options.directory = words[2];
    options.domains = &domain;
    options.domain_count = 1;
    mt_error error;
    if (mt_tracer *tracer = mt_open(&options, &error)) {
        mt_describe(tracer, "width", std::to_string(width).c_str());
        uint64_t cycles = Toy(tracer, kernel == "chase", static_cast<uint64_t>(iterations)).run();
        if (mt_close(tracer, nullptr, &error)) {
            std::printf("%llu cycles\n", static_cast<unsigned long long>(cycles));
            return 0;
        }
    }
    std::fprintf(stderr, "toy: %s\n", error.text);
    return 1;
}
