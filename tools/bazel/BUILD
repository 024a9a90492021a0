exports_files(["lockstep_test.bzl"])
