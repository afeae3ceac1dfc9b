/* The library's version, and the brackets that go round the declarations of a public header. */
#ifndef AW_API_H
#define AW_API_H

#define AW_VERSION_MAJOR 0
#define AW_VERSION_MINOR 3
#define AW_VERSION_PATCH 0

/* What is declared between these two has C linkage in C++, and is all that the shared library
 * exports: the rest is compiled with -fvisibility=hidden. */
#ifdef __cplusplus
#define AW_BEGIN_DECLS _Pragma("GCC visibility push(default)") extern "C" {
#define AW_END_DECLS                                                                               \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define AW_BEGIN_DECLS _Pragma("GCC visibility push(default)")
#define AW_END_DECLS _Pragma("GCC visibility pop")
#endif

#endif
