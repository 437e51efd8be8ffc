#include "sim/netlist/core.h"

#include "sim/netlist/pipeline.h"

static void build_single(struct shell *shell)
{
    struct netlist *n = shell->netlist;
    struct wires w = {0};
    datapath_begin_fetch(n);
    struct bus pc = w.of[WIRE_PC] = netlist_register(n, "pc", 32);
    net_id fault = datapath_fetch_fault(n, pc);
    w.of[WIRE_FETCH_FAULT] = NETS(fault);
    w.of[WIRE_WORD] = shell_memory(shell, SHELL_INSTRUCTION_MEMORY, pc).word;
    shell->outputs[OUTPUT_PC_IF] = pc;
    shell->outputs[OUTPUT_STAGES].bit[0] = NET_HIGH;
    shell->outputs[OUTPUT_FETCH_VALID] = shell->outputs[OUTPUT_FETCH_RELEASE] = NETS(net_not(n, fault));

    datapath_decode(n, &w);
    shell_read_registers(shell, &w);
    datapath_execute(n, &w);
    shell_access(shell, &w, NET_HIGH);
    shell_retire(shell, &w, NET_HIGH);

    datapath_begin_fetch(n);
    struct bus next = bus_mux(n, flag(&w, WIRE_TAKEN), w.of[WIRE_LINK], w.of[WIRE_TARGET]);
    netlist_connect(n, pc, bus_mux(n, shell->reset, next, shell->start_pc));
}

struct netlist *core_netlist(const struct inorder_config *config)
{
    struct shell shell;
    shell_begin(&shell, config);
    if (!inorder_core_traits[config->core].pipelined)
        build_single(&shell);
    else
        pipeline_build(&shell);
    return shell_finish(&shell);
}
