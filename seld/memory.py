"""The C library's allocator."""

import ctypes

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's malloc.h


def reuse_freed_memory() -> None:
    """By default glibc returns large arrays to the kernel at once, and faults the next ones in.

    That takes as long as computing the audio features does.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_MMAP_THRESHOLD, 32 * 2**20)  # the most that it accepts
        mallopt(_TRIM_THRESHOLD, 2**30)
