/* Kernels are compiled once per instruction set, and one build of each is chosen at run time.
 *
 * A kernel source defines `const PailFooKernels PAIL_KERNEL(pail_foo_kernels) = {...}`, its header
 * says `PAIL_KERNEL_DECLARE(const PailFooKernels, pail_foo_kernels)`, and a caller takes
 * `PAIL_KERNEL_CHOOSE(pail_foo_kernels)`. Tests name the `_baseline` and `_avx2` tables directly.
 *
 * Other processors than x86 have one build, which on ARM is NEON, and both names stand for it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PAIL_KERNEL(name) G_PASTE(name##_, PAIL_ISA)
#ifdef __x86_64__
#define PAIL_KERNEL_DECLARE(type, name) extern type name##_baseline, name##_avx2
#else
#define PAIL_KERNEL_DECLARE(type, name) extern type name##_baseline, name##_avx2 __asm__(#name "_baseline")
#endif
#define PAIL_KERNEL_CHOOSE(name) (pail_cpu_uses_avx2() ? &name##_avx2 : &name##_baseline)

/* False on a processor without AVX2, and when PAIL_BASELINE is set in the environment. */
bool pail_cpu_uses_avx2(void);

/* Makes this thread flush denormals to zero. Returns the earlier mode for pail_cpu_restore_mode(). */
unsigned pail_cpu_flush_denormals(void);
void pail_cpu_restore_mode(unsigned mode);
