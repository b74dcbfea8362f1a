/* cmocka, with the headers that it needs first. */
#ifndef TSCPROF_TESTS_UNIT_H
#define TSCPROF_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* What cmocka 2 would have us use, cmocka 1 lacks. */
#define CMOCKA_DISABLE_DEPRECATION_WARNINGS
#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS /* as 2.0.1 spells it */
#include <cmocka.h>

#ifdef __clang_analyzer__
/* A failed assertion leaves the test, which cmocka's declarations do not tell the analyzer. */
#undef assert_true
#undef assert_false
#undef assert_non_null
#undef assert_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_null(pointer) assert_true((pointer) == NULL)
#endif

#endif
