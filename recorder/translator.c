#include "recorder/translator.h"

/* What the optimiser was to be called with. */
static struct optimizer {
    Bool is_due;
    void *specializer, *needs_precision;
    VexRegisterUpdates updates;
} optimizer;

IRSB *optimize(IRSB *in, void *specializer, void *needs_precision, VexRegisterUpdates updates, Addr pc, VexArch arch)
    ORIGINAL(do_iropt_BB);
IRSB *optimize_later(IRSB *in, void *specializer, void *needs_precision, VexRegisterUpdates updates)
    REPLACES(do_iropt_BB);

IRSB *optimize_later(IRSB *in, void *specializer, void *needs_precision, VexRegisterUpdates updates)
{
    optimizer = (struct optimizer){True, specializer, needs_precision, updates};
    return in;
}

IRSB *translator_optimize(IRSB *instrumented, Addr pc)
{
    if (!optimizer.is_due)
        return instrumented;
    return optimize(instrumented, optimizer.specializer, optimizer.needs_precision, optimizer.updates, pc,
                    VexArchAMD64);
}

/* Valgrind checks the types in every translation twice, which is a fifth of the time that a short program takes. The
 * sanitizer build keeps the checks. */
void check_types(const IRSB *translation, const HChar *caller, Bool is_flat, IRType word) ORIGINAL(sanityCheckIRSB);
void check_types_in_tests(const IRSB *translation, const HChar *caller, Bool is_flat, IRType word)
    REPLACES(sanityCheckIRSB);

void check_types_in_tests(const IRSB *translation, const HChar *caller, Bool is_flat, IRType word)
{
#ifdef MICROFLOW_SANITIZE
    check_types(translation, caller, is_flat, word);
#else
    (void)translation, (void)caller, (void)is_flat, (void)word;
#endif
}

void translator_configure(void)
{
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    VG_(clo_vex_control).guest_max_insns = TRANSLATION_INSTRUCTIONS;
    /* A program may mend a fault in its handler and go on. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtMemAccess;
}
