/* A translation is a run of instructions with exits along the way. It becomes one block, or several where a jump lies
 * in its middle. Before each exit the block's message is completed as far as it has got, and if the exit is not taken
 * the message is opened again. An exit that raises a signal leaves the message open, as a fault does. */
#include "recorder/instrument.h"
#include "recorder/allocator.h"
#include "recorder/ir.h"
#include "recorder/mappings.h"
#include "recorder/process.h"
#include "recorder/translator.h"

enum {
    INSTRUCTION_ACCESSES = 64,
    /* A block ends once it has this many of either. */
    BLOCK_INSTRUCTIONS = 200,
    BLOCK_ACCESSES = 512,
    /* Valgrind takes a client request, four rotations and an exchange, for one instruction. */
    REQUEST_BYTES = 19,
    REQUEST_ROTATIONS = 4,
    ROTATION_BYTES = 4,
};
_Static_assert((INSTRUCTION_ACCESSES + 2) * TRANSLATION_INSTRUCTIONS < STREAM_ROOM_WORDS, "a translation's runs fit");

struct block {
    IRSB *out;
    IRExpr *message; /* its address */
    IRConst *header; /* of a whole run, which is known only at the end; null between blocks */
    Bool is_complete, has_jumped;
    struct message_block shape;
    uint16_t accesses[BLOCK_ACCESSES + INSTRUCTION_ACCESSES];
    struct {
        uint8_t length, access_count;
    } instructions[BLOCK_INSTRUCTIONS + REQUEST_ROTATIONS];
};

static UInt block_count;

void instrument_restart(void)
{
    VG_(discard_translations)(0, ~0ULL >> 1, "the recorder");
    block_count = 0;
}

static IRExpr *word_of_message(const struct block *block, UInt index)
{
    return ir_bind(block->out, IRExpr_Binop(Iop_Add64, block->message, ir_word(index * sizeof(uint64_t))));
}

static void set_cursor(const struct block *block, IRExpr *place)
{
    ir_store(block->out, ir_word((Addr)&channel->ring.cursor), place);
}

static uint64_t header_so_far(const struct block *block)
{
    return MESSAGE_HEADER(MESSAGE_RUN, block->shape.instruction_count, block->shape.access_count, block_count);
}

static void begin_block(struct block *block, Addr pc)
{
    block->message = ir_load(block->out, &channel->ring.cursor);
    block->header = IRConst_U64(0);
    block->shape = (struct message_block){.pc = pc};
    block->is_complete = block->has_jumped = False;
    ir_store(block->out, block->message, IRExpr_Const(block->header));
}

static void complete_message(struct block *block)
{
    if (block->is_complete)
        return;
    IRExpr *end = word_of_message(block, 1U + block->shape.access_count);
    ir_store(block->out, end, ir_word(0));
    set_cursor(block, end);
    block->is_complete = True;
}

static void reopen_message(struct block *block)
{
    if (!block->is_complete)
        return;
    set_cursor(block, block->message);
    ir_store(block->out, block->message, IRExpr_Const(block->header));
    block->is_complete = False;
}

static UChar *append(UChar *place, const void *data, SizeT bytes)
{
    return (UChar *)VG_(memcpy)(place, data, bytes) + bytes;
}

static void end_block(struct block *block)
{
    if (!block->header)
        return;
    complete_message(block);
    block->header->Ico.U64 = header_so_far(block);
    block->header = NULL;

    const struct message_block *shape = &block->shape;
    UChar *start = stream_reserve(), *end = append(start, shape, sizeof *shape);
    end = append(end, block->accesses, shape->access_count * sizeof *block->accesses);
    end = append(end, block->instructions, shape->instruction_count * sizeof *block->instructions);
    end = append(end, (const void *)shape->pc, shape->code_bytes);
    stream_commit(MESSAGE_BLOCK, block_count++, (SizeT)(end - start));
}

static void list_instruction(struct block *block, UInt length)
{
    block->instructions[block->shape.instruction_count].length = (uint8_t)length;
    block->instructions[block->shape.instruction_count++].access_count = 0;
    block->shape.code_bytes += length;
}

static void add_instruction(struct block *block, Addr pc, UInt length)
{
    if (block->has_jumped || block->shape.instruction_count >= BLOCK_INSTRUCTIONS ||
        block->shape.access_count >= BLOCK_ACCESSES || pc != block->shape.pc + block->shape.code_bytes)
        end_block(block);
    if (block->header)
        reopen_message(block);
    else
        begin_block(block, pc);
    if (length == REQUEST_BYTES)
        for (UInt i = 0; i < REQUEST_ROTATIONS; i++, length -= ROTATION_BYTES)
            list_instruction(block, ROTATION_BYTES);
    list_instruction(block, length);
}

static uint8_t *accesses_of_instruction(struct block *block)
{
    return &block->instructions[block->shape.instruction_count - 1].access_count;
}

/* `guard` may be null. */
static void add_access(struct block *block, IRExpr *address, IRExpr *guard, Int bytes, Bool stores)
{
    if (*accesses_of_instruction(block) == INSTRUCTION_ACCESSES)
        return;
    reopen_message(block);
    ++*accesses_of_instruction(block);
    block->accesses[block->shape.access_count++] = (uint16_t)(bytes | (stores ? MESSAGE_ACCESS_STORES : 0));
    if (guard)
        address = ir_bind(block->out, IRExpr_ITE(guard, address, ir_word(0)));
    ir_store(block->out, word_of_message(block, block->shape.access_count), address);
}

static Int bytes_of(const struct block *block, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(block->out->tyenv, value));
}

static Bool is_division(const IRExpr *value)
{
    IROp op = value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID;
    return op == Iop_DivModU64to32 || op == Iop_DivModS64to32 || op == Iop_DivModU128to64 || op == Iop_DivModS128to64;
}

static void add_value(struct block *block, IRExpr *value)
{
    if (value->tag == Iex_Load)
        add_access(block, value->Iex.Load.addr, NULL, sizeofIRType(value->Iex.Load.ty), False);
    else if (is_division(value)) /* It can fault, and only a store makes Valgrind bring the pc up to date. */
        ir_store(block->out, block->message, IRExpr_Const(block->header));
}

static void add_guarded_load(struct block *block, const IRLoadG *load)
{
    IRType widened, loaded;
    typeOfIRLoadGOp(load->cvt, &widened, &loaded);
    add_access(block, load->addr, load->guard, sizeofIRType(loaded), False);
}

/* Valgrind makes a locked operation of a load and a compare-and-swap, which together read only once. */
static void add_swap(struct block *block, const IRCAS *swap)
{
    Int bytes = bytes_of(block, swap->dataLo) * (swap->dataHi ? 2 : 1);
    if (!*accesses_of_instruction(block))
        add_access(block, swap->addr, NULL, bytes, False);
    add_access(block, swap->addr, NULL, bytes, True);
}

static void add_helper(struct block *block, const IRDirty *helper)
{
    if (helper->mFx == Ifx_Read || helper->mFx == Ifx_Modify)
        add_access(block, helper->mAddr, helper->guard, helper->mSize, False);
    if (helper->mFx == Ifx_Write || helper->mFx == Ifx_Modify)
        add_access(block, helper->mAddr, helper->guard, helper->mSize, True);
}

static Bool raises_signal(IRJumpKind kind)
{
    return kind == Ijk_SigSEGV || kind == Ijk_SigBUS || kind == Ijk_SigILL || kind == Ijk_SigFPE ||
           kind == Ijk_SigFPE_IntDiv || kind == Ijk_SigFPE_IntOvf;
}

static void add_exit(struct block *block, IRJumpKind kind, Bool ends_translation)
{
    if (raises_signal(kind)) {
        reopen_message(block);
        return;
    }
    if (!ends_translation)
        ir_store(block->out, block->message, ir_word(header_so_far(block)));
    complete_message(block);
    block->has_jumped |= kind == Ijk_Boring;
}

static void add_statement(struct block *block, const IRStmt *statement, Bool is_last)
{
    switch (statement->tag) {
    case Ist_IMark:
        add_instruction(block, statement->Ist.IMark.addr, statement->Ist.IMark.len);
        break;
    case Ist_WrTmp:
        add_value(block, statement->Ist.WrTmp.data);
        break;
    case Ist_Store:
        add_access(block, statement->Ist.Store.addr, NULL, bytes_of(block, statement->Ist.Store.data), True);
        break;
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        add_access(block, store->addr, store->guard, bytes_of(block, store->data), True);
        break;
    }
    case Ist_LoadG:
        add_guarded_load(block, statement->Ist.LoadG.details);
        break;
    case Ist_CAS:
        add_swap(block, statement->Ist.CAS.details);
        break;
    case Ist_Dirty:
        add_helper(block, statement->Ist.Dirty.details);
        break;
    case Ist_Exit:
        add_exit(block, statement->Ist.Exit.jk, is_last);
        break;
    default:
        break;
    }
}

static void copy_statements(IRSB *out, const IRSB *in, Int from, Int to)
{
    for (Int i = from; i < to; i++)
        addStmtToIRSB(out, in->stmts[i]);
}

static Int find_instruction(const IRSB *in, Int from, Int step)
{
    while (in->stmts[from]->tag != Ist_IMark)
        from += step;
    return from;
}

static void make_room(IRSB *out)
{
    IRExpr *limit = ir_load(out, &channel->ring.limit);
    IR_CALL(out, ir_below(out, limit, ir_load(out, &channel->ring.cursor)), stream_flush, mkIRExprVec_0());
}

static void report_runs(IRSB *out, const IRSB *in, Int first, Int end)
{
    struct block block = {.out = out};
    Addr pc = in->stmts[first]->Ist.IMark.addr;
    mappings_announce(pc);
    allocator_instrument_entry(out, pc);
    make_room(out);
    for (Int i = first; i < end; i++) {
        add_statement(&block, in->stmts[i], i + 1 == end);
        addStmtToIRSB(out, in->stmts[i]);
    }
    end_block(&block);
    if (in->jumpkind == Ijk_Ret)
        allocator_instrument_return(out);
}

/* For a process that is not recorded. The few instructions that an early exit skips are counted too. */
static void count_runs(IRSB *out, const IRSB *in, Int first, Int end)
{
    ULong count = 0;
    for (Int i = first; i < end; i++)
        count += in->stmts[i]->tag == Ist_IMark;
    IRExpr *sum = ir_bind(out, IRExpr_Binop(Iop_Add64, ir_load(out, &stream_unsent_instructions), ir_word(count)));
    ir_store(out, ir_word((Addr)&stream_unsent_instructions), sum);
    copy_statements(out, in, first, end);
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout, const VexGuestExtents *extents,
                 const VexArchInfo *host, IRType guest_word, IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    IRSB *out = deepCopyIRSBExceptStmts(in);
    /* What comes before the first instruction checks that the code has not changed. An instruction that Valgrind
     * cannot decode comes last, and does not run. */
    Int first = find_instruction(in, 0, 1);
    Int end = in->jumpkind == Ijk_NoDecode ? find_instruction(in, in->stmts_used - 1, -1) : in->stmts_used;

    copy_statements(out, in, 0, first);
    (stream_sends() ? report_runs : count_runs)(out, in, first, end);
    copy_statements(out, in, end, in->stmts_used);
    if (in->jumpkind == Ijk_NoDecode)
        IR_CALL(out, NULL, process_note_lacking, mkIRExprVec_1(ir_word(in->stmts[end]->Ist.IMark.addr)));
    return translator_optimize(out, closure->readdr);
}
