/* The mathematics library, Fourier transforms, 64-bit division and printing doubles. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SIZE 1024
static double re[SIZE], im[SIZE];

static void transform(void)
{
    for (int half = SIZE / 2; half; half /= 2)
        for (int k = 0; k < half; k++) {
            double c = cos(M_PI * k / half), s = -sin(M_PI * k / half);
            for (int i = k; i < SIZE; i += 2 * half) {
                double x = re[i] - re[i + half], y = im[i] - im[i + half];
                re[i] += re[i + half], im[i] += im[i + half];
                re[i + half] = x * c - y * s, im[i + half] = x * s + y * c;
            }
        }
}

int main(void)
{
    unsigned long long seed = 11;
    double sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        for (int i = 0; i < SIZE; i++) {
            seed = seed * 48271 % 1000000007;
            re[i] = exp(-i / 300.0) * log(2 + seed % 100), im[i] = pow(1 + seed % 7, 0.3);
        }
        transform();
        for (int i = 0; i < SIZE; i += 16) {
            char text[40];
            snprintf(text, sizeof text, "%.6f", atan2(im[i], re[i]));
            sum += strtod(text, NULL);
        }
    }
    printf("signal %.4f\n", sum);
    return 0;
}
