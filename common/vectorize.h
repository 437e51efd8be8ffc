/* VECTORIZED marks a function of simple loops. Where the compiler can, it builds one version for each generation of
 * vector unit and picks at load time, so that one binary is quick on new nodes and still runs on old ones. */
#ifndef COMMON_VECTORIZE_H
#define COMMON_VECTORIZE_H

/* The sanitizers are not ready when the loader picks a version. */
#if defined(__clang__) || defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define VECTORIZED
#elif defined(__x86_64__) && __GNUC__ >= 12
#define VECTORIZED __attribute__((optimize("O3"), target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORIZED __attribute__((optimize("O3")))
#endif

#endif
