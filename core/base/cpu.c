#include "base/cpu.h"

#ifdef __x86_64__

#include <pmmintrin.h>

bool pail_cpu_uses_avx2(void)
{
    enum { BASELINE = 1, AVX2 };
    static gsize choice;
    if (g_once_init_enter(&choice))
        g_once_init_leave(&choice,
                          __builtin_cpu_supports("avx2") && !g_getenv("PAIL_BASELINE") ? AVX2 : BASELINE);
    return choice == AVX2;
}

unsigned pail_cpu_flush_denormals(void)
{
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return mode;
}

void pail_cpu_restore_mode(unsigned mode)
{
    _mm_setcsr(mode);
}

#else

bool pail_cpu_uses_avx2(void)
{
    return false;
}

#ifdef __aarch64__

unsigned pail_cpu_flush_denormals(void)
{
    const unsigned flush_to_zero = 1U << 24;
    guint64 mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    pail_cpu_restore_mode((unsigned)mode | flush_to_zero);
    return (unsigned)mode;
}

void pail_cpu_restore_mode(unsigned mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((guint64)mode) : "memory");
}

#else

/* Elsewhere every thread keeps the platform's default mode, which is as repeatable. */

unsigned pail_cpu_flush_denormals(void)
{
    return 0;
}

void pail_cpu_restore_mode(G_GNUC_UNUSED unsigned mode)
{
}

#endif
#endif
