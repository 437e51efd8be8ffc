// Two nested loops with known trip counts, in a function whose name needs demangling.
#include "../cases/case.h"

namespace grid
{
template <int Rows> KERNEL long sweep(volatile long *cells, int columns)
{
    long sum = 0;
    for (int row = 0; row < Rows; row++)
        for (int column = 0; column < columns; column++)
            sum += cells[column] / (row + 1); // the inner line
    return sum;
}
} // namespace grid

int main()
{
    static volatile long cells[30] = {7};
    roi_begin();
    return finish(grid::sweep<20>(cells, 30) + grid::sweep<20>(cells, 30));
}
