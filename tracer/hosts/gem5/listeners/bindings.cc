// Makes the tracer `_m5.microflow.Tracer`, for microflow.py. It is no SimObject, so it changes neither a
// configuration nor its checkpoints, and adding it to a build recompiles nothing of gem5.
#include "pybind11/pybind11.h"
#include "pybind11/stl.h"

#include "sim/init.hh"
#include "sim/sim_object.hh"
#include "tracer.hh"

namespace gem5::microflow
{
namespace
{

void bind(pybind11::module_ &internal)
{
    pybind11::module_ module = internal.def_submodule("microflow");
    module.attr("CYCLE_LIMIT") = Tracer::cycle_limit;
    pybind11::class_<Tracer, std::unique_ptr<Tracer, pybind11::nodelete>>(module, "Tracer")
        .def(pybind11::init<uint64_t>())
        .def("add_core", &Tracer::add_core)
        .def("work_begin", &Tracer::work_begin)
        .def("work_end", &Tracer::work_end)
        .def("resume", &Tracer::resume)
        .def("seal", &Tracer::seal);
}

EmbeddedPyBind binding("microflow", &bind);

} // namespace
} // namespace gem5::microflow
