/* A star cluster under direct-sum gravity, with leapfrog steps. Each pair costs a square root and a division, and the
 * floating-point units do not pipeline those. */
#include "workload.h"
#include <math.h>

enum { STEPS = 20, AXES = 3 };
static const double time_step = 0.005, softening_squared = 0.01;

/* Each has mass 1 / count. */
struct body {
    double position[AXES], velocity[AXES];
};

static inline double separation(const struct body *from, const struct body *to, double offset[AXES])
{
    double squared = softening_squared;
#pragma GCC unroll 3
    for (int axis = 0; axis < AXES; axis++) {
        offset[axis] = to->position[axis] - from->position[axis];
        squared += offset[axis] * offset[axis];
    }
    return squared;
}

CALLED static void kick(struct body *bodies, uint32_t count)
{
    double impulse = time_step / count;
    for (uint32_t i = 0; i < count; i++) {
        double change[AXES] = {0}, offset[AXES];
        for (uint32_t j = 0; j < count; j++) {
            double squared = separation(&bodies[i], &bodies[j], offset), pull = impulse / (squared * sqrt(squared));
#pragma GCC unroll 3
            for (int axis = 0; axis < AXES; axis++)
                change[axis] += pull * offset[axis];
        }
        for (int axis = 0; axis < AXES; axis++)
            bodies[i].velocity[axis] += change[axis];
    }
}

CALLED static void drift_half_step(struct body *bodies, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        for (int axis = 0; axis < AXES; axis++)
            bodies[i].position[axis] += time_step / 2 * bodies[i].velocity[axis];
}

CALLED static double energy(const struct body *bodies, uint32_t count)
{
    double kinetic = 0, potential = 0, offset[AXES];
    for (uint32_t i = 0; i < count; i++) {
        for (int axis = 0; axis < AXES; axis++)
            kinetic += bodies[i].velocity[axis] * bodies[i].velocity[axis] / 2;
        for (uint32_t j = 0; j < i; j++)
            potential -= 1 / sqrt(separation(&bodies[i], &bodies[j], offset));
    }
    return (kinetic + potential / count) / count;
}

int main(int argc, char **argv)
{
    uint32_t count = size_argument(argc, argv, "BODIES", 2, 200, 1000000);
    struct body *bodies = allocate(count, sizeof *bodies);
    uint64_t random = 1;
    for (uint32_t i = 0; i < count; i++)
        for (int axis = 0; axis < AXES; axis++) {
            bodies[i].position[axis] = random_below(&random, 2001) / 1000.0 - 1;
            bodies[i].velocity[axis] = random_below(&random, 2001) / 4000.0 - 0.25;
        }
    double before = energy(bodies, count);
    roi_begin();
    for (int step = 0; step < STEPS; step++) {
        drift_half_step(bodies, count);
        kick(bodies, count);
        drift_half_step(bodies, count);
    }
    roi_end();
    double after = energy(bodies, count);
    require(fabs(after - before) < 1e-5, "energy is conserved");
    printf("%u bodies, %d steps: energy %.9f, then %.9f\n", count, STEPS, before, after);
    return 0;
}
