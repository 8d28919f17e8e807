/* Loads the library by hand, and asks whether it has `volume`. */
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    void *library = dlopen("libshapes.so", RTLD_LAZY);
    int (*volume)(int, int, int) = library ? (int (*)(int, int, int))dlsym(library, "volume") : NULL;
    if (!volume) {
        puts(dlerror());
        return 1;
    }
    printf("%d\n", volume(2, 3, 4));
    return dlclose(library);
}
