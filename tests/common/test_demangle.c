#include "common/alloc.h"
#include "common/demangle.h"
#include "tests/support/check.h"
#include <stdlib.h>
#include <string.h>

TEST(a_short_name_has_only_scopes_and_the_name)
{
    static const char *const names[][2] = {
        {"main", "main"},
        {"_ZN3app6kernelEi", "app::kernel"},
        {"_ZN3app6kernelEi.constprop.0.cold", "app::kernel"},
        {"scan.isra.0", "scan"},
        {"buf.0", "buf"},
        {"main.partition", "main.partition"},
        {"main.(*Tree).Insert", "main.(*Tree).Insert"},
        {"_ZZ4mainE3buf", "main::buf"},
        {"_ZN4grid5sweepILi20EEElPVli", "grid::sweep"},
        {"_ZN12_GLOBAL__N_14stepEv", "step"},
        {"_ZNKSt6vectorIiSaIiEE4sizeEv", "std::vector::size"},
        {"_ZNSt6vectorIiSaIiEED2Ev", "std::vector::~vector"},
        {"_ZNSt6vectorIiSaIiEEixEm", "std::vector::operator[]"},
        {"_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKc", "std::basic_string::append"},
        {"_Z4nameB5cxx11v", "name"},
        {"_Znwm", "operator new"},
        {"_ZltI1AEbT_S1_", "operator<"},
        {"_ZlsI1AEbT_S1_", "operator<<"},
        {"_ZgtI1AEbT_S1_", "operator>"},
        {"_ZN1AptEv", "A::operator->"},
        {"_ZNK1AclEi", "A::operator()"},
        {"_ZZN3app3runEiENKUliE0_clEi", "app::run::lambda"},
        {"_ZZNK1A1fEvENKUlvE_clEv", "A::f::lambda"},
        {"less<than>(this)", "less<than>(this)"},
        {"__memmove_avx_unaligned_erms", "memmove"},
        {"__strncasecmp_l_avx2", "strncasecmp_l"},
        {"__ieee754_exp_fma", "exp"},
        {"__blur_avxish", "__blur_avxish"},
        {"blur_avx2", "blur_avx2"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *name = demangle_short(names[i][0]);
        CHECK_TEXT(name, names[i][1]);
        free(name);
    }
}

TEST(a_rust_symbol_of_either_scheme_has_a_short_name)
{
    static const char *const names[][2] = {
        {"_ZN3div6digest17h346d42454fe83111E", "div::digest"},
        {"_ZN3div6digest17h346d42454fe83111E.llvm.123", "div::digest"},
        {"_ZN3std2rt10lang_start28_$u7b$$u7b$closure$u7d$$u7d$17h73f4bd049d3fe8deE", "std::rt::lang_start::closure"},
        {"_ZN48_$LT$app..Grid$u20$as$u20$core..clone..Clone$GT$5clone17h346d42454fe83111E", "app::Grid::clone"},
        {"_RNvNtCsgEmfK2I1SDS_4core6option13unwrap_failed", "core::option::unwrap_failed"},
        {"_RINvCs1_3app4scanjEB2_", "app::scan"},
        {"_RNCNvCs1_3app4main0B3_", "app::main::closure"},
        {"_Random", "_Random"},
        {"_RMYFGzzzzzzzzzz_EuC1a", "_RMYFGzzzzzzzzzz_EuC1a"},
        {"_RINvC1a1bFGzzz_EuE", "_RINvC1a1bFGzzz_EuE"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *name = demangle_short(names[i][0]);
        CHECK_TEXT(name, names[i][1]);
        free(name);
    }
}

TEST(a_rust_method_is_named_after_its_type)
{
    static const char *const names[][2] = {
        {"<app::Grid<fn(u8) -> u8>>::get::<u64>", "app::Grid::get"},
        {"app::Grid<T,A>::get", "app::Grid::get"},
        {"<&app::Grid<<T as a::B>::C> as core::fmt::Debug>::fmt", "&app::Grid::fmt"},
        {"core::iter::<impl a::Next<T> for a::Range<A>>::next", "a::Range::next"},
        {"core::num::<impl u64>::pow", "u64::pow"},
        {"<<a::Once>::call<a::{closure#0}>::{closure#1} as a::Fn<()>>::run::{shim:vtable#0}",
         "a::Once::call::closure::run"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *name = name_shorten_rust(names[i][0]);
        CHECK_TEXT(name, names[i][1]);
        free(name);
    }
}

TEST(a_name_from_debug_information_is_shortened_too)
{
    static const char *const names[][2] = {
        {"std::count_if<int*, main()::<lambda(int)> >", "std::count_if"},
        {"pick<(1 > 2), int (*)(int)>", "pick"},
        {"cooperator<int>", "cooperator"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *name = name_shorten(names[i][0]);
        CHECK_TEXT(name, names[i][1]);
        free(name);
    }
}

TEST(a_name_loses_only_whole_scopes)
{
    CHECK_EQUAL(name_ends_scoped("a::b::run", "b::run"), true);
    CHECK_EQUAL(name_ends_scoped("run", "run"), true);
    CHECK_EQUAL(name_ends_scoped("a::rerun", "run"), false);
    CHECK_EQUAL(name_ends_scoped("run", "a::run"), false);
}

TEST(an_original_stands_for_its_clones_and_they_for_its_parts)
{
    CHECK_EQUAL(symbol_stands_for("f", "f.constprop.0"), true);
    CHECK_EQUAL(symbol_stands_for("f.isra.0", "f.part.0"), true);
    CHECK_EQUAL(symbol_stands_for("f.part.0", "f.cold"), true);
    CHECK_EQUAL(symbol_stands_for("f.constprop.0", "f.constprop.1"), false);
    CHECK_EQUAL(symbol_stands_for("f", "g.cold"), false);
}

TEST(a_long_list_of_candidates_ends_in_dots)
{
    struct candidates few = {0}, many = {0};
    candidates_add(&few, "a::run");
    candidates_add(&few, "b::run");
    candidates_add(&few, "a::run");
    CHECK_TEXT(few.text, "a::run; b::run");
    for (uint64_t address = 0; address < 100; address++)
        candidates_add_function(&many, "_ZN3app3runEi", address);
    CHECK_CONTAINS(many.text, "app::run(int) at 0x0; app::run(int) at 0x1; ");
    CHECK_TEXT(many.text + strlen(many.text) - 5, "; ...");
}
