/* The only processor-specific code: 64 pixels compared at once into a bit mask. */
#include <stdint.h>

#define lowest_bit __builtin_ctzll
#define count_bits __builtin_popcountll

#if defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

/* Bit i is set where pixels[i] <= limit. */
static inline uint64_t at_most(const uint8_t *pixels, uint8_t limit) {
#if defined(__aarch64__)
    const uint8x16_t place = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t q[4];
    for (int i = 0; i < 4; i++)
        q[i] = vandq_u8(vcleq_u8(vld1q_u8(pixels + 16 * i), vdupq_n_u8(limit)), place);
    uint8x16_t sum = vpaddq_u8(vpaddq_u8(q[0], q[1]), vpaddq_u8(q[2], q[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sum, sum)), 0);
#elif defined(__SSE2__)
    uint64_t mask = 0;
    for (int i = 0; i < 64; i += 16) {
        __m128i v = _mm_loadu_si128((const __m128i *)(pixels + i));
        __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(v, _mm_set1_epi8((char)limit)), v);
        mask |= (uint64_t)_mm_movemask_epi8(low) << i;
    }
    return mask;
#else
    uint64_t mask = 0;
    for (int i = 0; i < 64; i++)
        mask |= (uint64_t)(pixels[i] <= limit) << i;
    return mask;
#endif
}
