// C++ names, inlined library code and exceptions. Comments mark the lines that tests look for.
#include "../cases/case.h"
#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

volatile long sink;

namespace app
{
KERNEL long kernel(int n)
{
    return n * sink;
}
KERNEL void run()
{
    sink = sink + 1;
}
template <class K, class... V> struct Store {
    std::map<K, std::vector<std::tuple<V...>>> entries;
    KERNEL void put(const K &key)
    {
        entries[key].emplace_back(); // puts
    }
};
static inline __attribute__((always_inline)) void spread()
{
    sink = sink / 7;
}
} // namespace app
namespace other
{
KERNEL void run()
{
    sink = sink + 2;
}
} // namespace other
namespace
{
KERNEL long count_multiples(const std::vector<unsigned> &v, unsigned of)
{
    return std::count_if(v.begin(), v.end(),                       // counts
                         [&](unsigned e) { return e % of == 0; }); // a lambda
}
} // namespace

KERNEL void thrower()
{
    throw 1;
}
KERNEL void middle()
{
    thrower();
    sink = 0;
}
KERNEL void after_catch()
{
    sink = 1;
}
KERNEL void catcher()
{
    try {
        middle();
    } catch (int) {
    }
    after_catch();
    sink = 2;
}

int main()
{
    std::vector<unsigned> v(500, 6);
    app::Store<std::tuple<std::string, int>, long, std::string> store;
    catcher();
    roi_begin();
    app::kernel(3);
    app::run();
    other::run();
    app::spread();
    sink = count_multiples(v, 3);
    for (int i = 0; i < 20; i++)
        store.put({"key", i});
    catcher();
    roi_end();
}
