"""Tests that watch a whole host, and so run only in a QEMU guest that they boot."""
