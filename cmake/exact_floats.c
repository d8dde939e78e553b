// Fails if the compiler's options change what floating-point code means. Not every such option
// defines a macro, and some act only when the program is linked.
#include <float.h>
#include <math.h>

int main(void) {
    static volatile float missing = NAN, half = 0.5F, large = 0x1p30F, least = FLT_MIN;
    const float small = half, big = large;
    const int keeps_missing = isnan(missing), keeps_order = (small + big) - big == 0;
    least *= half;
    return !(keeps_missing && keeps_order && least > 0);
}
