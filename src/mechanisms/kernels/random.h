/* Counter-based random numbers: Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random
 * numbers: as easy as 1, 2, 3" (2011), with the counter laid out as in NEURON's Random123 streams.
 */
#ifndef AX_MECHANISMS_RANDOM_H
#define AX_MECHANISMS_RANDOM_H

/* Half `which` of the four words that the key makes of the counter a, b, c, d; the first is low. */
AX_ROUTINE unsigned long long ax_philox(unsigned long long key, unsigned a, unsigned b, unsigned c,
                                        unsigned d, unsigned which)
{
    unsigned key_low = (unsigned)key, key_high = (unsigned)(key >> 32);
    for (int i = 0; i < 10; i++) {
        unsigned long long from_a = 0xD2511F53ULL * a, from_c = 0xCD9E8D57ULL * c;
        a = (unsigned)(from_c >> 32) ^ b ^ key_low;
        b = (unsigned)from_c;
        c = (unsigned)(from_a >> 32) ^ d ^ key_high;
        d = (unsigned)from_a;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return which == 0 ? (unsigned long long)b << 32 | a : (unsigned long long)d << 32 | c;
}

/* The whole part of x modulo a power of two, exactly. Zero unless x is finite. */
AX_KERNEL ax_real ax_wrapped(ax_real x, double period)
{
    ax_real whole = ax_trunc(x), rest = whole - ax_floor(whole * (1 / period)) * period;
    return ax_select(ax_less(rest, ax_splat(period)), rest, ax_splat(0));
}

/* Pick number `count`, from 0, of the stream with these ids: a whole number below 2^32. The seed's
 * low half is NEURON's global index. */
AX_ROUTINE ax_real ax_random(unsigned long long seed, ax_real count, ax_real id1, ax_real id2,
                             ax_real id3)
{
    const double words = 4294967296.0;
    count = ax_wrapped(count, 4 * words);
    id1 = ax_wrapped(id1, words);
    id2 = ax_wrapped(id2, words);
    id3 = ax_wrapped(id3, words);
    ax_real picks = ax_splat(0);
    for (int lane = 0; lane < AX_N_LANES; lane++) {
        unsigned long long place = (unsigned long long)AX_LANE(count, lane);
        unsigned long long pair = ax_philox(
            seed, (unsigned)(place / 4), (unsigned)AX_LANE(id3, lane), (unsigned)AX_LANE(id1, lane),
            (unsigned)AX_LANE(id2, lane), (unsigned)(place / 2 % 2));
        AX_LANE(picks, lane) = (unsigned)(place % 2 ? pair >> 32 : pair);
    }
    return picks;
}

#endif
