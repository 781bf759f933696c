/* ax_real as one double, for one thread. Each operation rounds as a lane of the CPU's does. */
#ifndef AX_GPU_SCALAR_H
#define AX_GPU_SCALAR_H

#define AX_KERNEL static __device__ __forceinline__
#define AX_ROUTINE static __device__ inline

#define AX_INFINITY __longlong_as_double(0x7FF0000000000000LL)
#define AX_NAN __longlong_as_double(0x7FF8000000000000LL)

#define AX_N_LANES 1
#define AX_LANE(x, lane) (x)
#define AX_EACH(function, x) function((double)(x))
#define AX_EACH_2(function, x, y) function((double)(x), (double)(y))

typedef double ax_real;
typedef bool ax_mask;

AX_KERNEL double ax_splat(double value)
{
    return value;
}

AX_KERNEL bool ax_less(double a, double b)
{
    return a < b;
}

AX_KERNEL bool ax_at_most(double a, double b)
{
    return a <= b;
}

AX_KERNEL bool ax_equal(double a, double b)
{
    return a == b;
}

AX_KERNEL bool ax_truth(bool value)
{
    return value;
}

AX_KERNEL bool ax_and(bool a, bool b)
{
    return a && b;
}

AX_KERNEL bool ax_or(bool a, bool b)
{
    return a || b;
}

AX_KERNEL bool ax_not(bool a)
{
    return !a;
}

AX_KERNEL double ax_select(bool condition, double yes, double no)
{
    return condition ? yes : no;
}

AX_KERNEL double ax_fma(double a, double b, double c)
{
    return fma(a, b, c);
}

AX_KERNEL double ax_min(double a, double b)
{
    return a < b ? a : b;
}

AX_KERNEL double ax_max(double a, double b)
{
    return a > b ? a : b;
}

AX_KERNEL double ax_abs(double x)
{
    return fabs(x);
}

AX_KERNEL double ax_with_sign_of(double magnitude, double x)
{
    return copysign(magnitude, x);
}

AX_KERNEL double ax_sqrt(double x)
{
    return sqrt(x);
}

AX_KERNEL double ax_trunc(double x)
{
    return trunc(x);
}

AX_KERNEL double ax_floor(double x)
{
    return floor(x);
}

AX_KERNEL double ax_significand(double x)
{
    return __longlong_as_double((__double_as_longlong(x) & 0xFFFFFFFFFFFFFLL) | (1023LL << 52));
}

AX_KERNEL double ax_exponent(double x)
{
    return (double)((int)((unsigned long long)__double_as_longlong(x) >> 52) - 1023);
}

AX_KERNEL double ax_times_power_of_2(double x, double shifted)
{
    unsigned long long exponent = (unsigned long long)__double_as_longlong(shifted) << 52;
    return __longlong_as_double(
        (long long)((unsigned long long)__double_as_longlong(x) + exponent));
}

AX_KERNEL double ax_lookup(const double *table, double whole_index)
{
    return table[(int)whole_index];
}

AX_KERNEL double ax_interpolate(const double *table, double whole_index, double share)
{
    const double *entry = table + (int)whole_index;
    return fma(share, entry[1], entry[0]);
}

typedef struct ax_fit_place {
    double x;
    int first; /* Where its row begins. */
} ax_fit_place;

AX_KERNEL void ax_evaluate_pair(const double *pair, ax_fit_place place, double *one, double *other)
{
    const double *c = pair + place.first, x = place.x, square = x * x;
    *one = fma(fma(c[6], square, c[2]), x, fma(c[4], square, c[0]));
    *other = fma(fma(c[7], square, c[3]), x, fma(c[5], square, c[1]));
}

#endif
