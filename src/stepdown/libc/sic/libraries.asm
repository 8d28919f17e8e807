. dialect: book
. <dlfcn.h>, through the loader's supervisor calls.
        EXTDEF  dlopen,dlsym,dlclose,__load_error

dlopen: LDA     (B)+0
        SVC     13
        RSUB

dlsym:  LDA     (B)+0
        LDS     (B)+3
        SVC     12
        RSUB

dlclose: LDA    (B)+0
        SVC     11
        RSUB

__load_error:
        LDA     (B)+0
        LDS     (B)+3
        SVC     10
        RSUB
        END
