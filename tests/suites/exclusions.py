"""The cases of CPython's suite that do not pass under Pelamis, by pattern, with their reasons."""

from fnmatch import fnmatchcase

# Lines of the promise in docs/usage.md.
COLLECTOR = "when the cycle collector runs"
COUNTS = "the numbers that sys.getrefcount returns"
SPECIALIZATION = "how far the interpreter has specialized bytecode"

EXCLUDED = {
    "test.test_dis.Dis*Tests.test_*_specialize": SPECIALIZATION,
    "test.test_dis.Dis*Tests.test_loop_quicken": SPECIALIZATION,
    "test.test_dis.Dis*Tests.test_show_caches": SPECIALIZATION,
    "test.test_dis.Dis*Tests.test_super_instructions": SPECIALIZATION,
    "test.test_monitoring.*.test_no_unwind_for_shim_frame": SPECIALIZATION,
    "test.test_opcache.TestCallCache.test_assign_init_code": SPECIALIZATION,
    "test.test_opcache.TestRacesDoNotCrash.*": SPECIALIZATION,
    "test.test_type_cache.TypeCacheWithSpecializationTests.*": SPECIALIZATION,
    "test.test_enumerate.TestReversed.test_bug1229429": COUNTS,
    "test.test_frame.TestIncompleteFrameAreInvisible.test_sneaky_frame_object": COLLECTOR,
}


def reason(case):
    return next((why for pattern, why in EXCLUDED.items() if fnmatchcase(case, pattern)), None)


def unexplained(cases):
    return {case for case in cases if not reason(case)}
