/* No guard: each inclusion looks at NDEBUG afresh. */
#undef assert
#ifdef NDEBUG
#define assert(test) ((void)0)
#else
#define assert(test) ((test) ? (void)0 : __assert_fail(#test, __FILE__, __LINE__, __func__))
#endif
#define static_assert _Static_assert

_Noreturn void __assert_fail(const char *test, const char *file, unsigned line, const char *function);
