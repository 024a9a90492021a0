"""A campaign as a Bazel test. This file is also installed, for users' own workspaces."""

_SCRIPT = """#!/bin/bash
flags=(--runs {runs} --jobs {jobs})
if [[ -n $TEST_TOTAL_SHARDS ]]; then
  touch "$TEST_SHARD_STATUS_FILE"
  flags+=(--shard "$((TEST_SHARD_INDEX + 1))/$TEST_TOTAL_SHARDS")
fi
[[ -n $XML_OUTPUT_FILE ]] && flags+=(--junit "$XML_OUTPUT_FILE")
if [[ -n $TEST_UNDECLARED_OUTPUTS_DIR ]]; then
  flags+=(--results "$TEST_UNDECLARED_OUTPUTS_DIR/results.json")
  flags+=(--report "$TEST_UNDECLARED_OUTPUTS_DIR/report.html")
fi
exec {lockstep} test {spec} "${{flags[@]}}" "$@"
"""

def _quoted(file):
    return "'%s'" % file.short_path.replace("'", "'\\''")

def _campaign_test(context):
    script = context.actions.declare_file(context.label.name + ".sh")
    context.actions.write(script, is_executable = True, content = _SCRIPT.format(
        runs = context.attr.runs,
        jobs = context.attr.jobs,
        lockstep = _quoted(context.file._lockstep),
        spec = _quoted(context.file.spec),
    ))
    runfiles = context.runfiles([context.file.spec, context.file._lockstep] + context.files.data)
    for target in context.attr.data + [context.attr._lockstep]:
        runfiles = runfiles.merge(target[DefaultInfo].default_runfiles)
    return DefaultInfo(executable = script, runfiles = runfiles)

_lockstep_test = rule(
    _campaign_test,
    test = True,
    attrs = {
        "spec": attr.label(allow_single_file = True, mandatory = True),
        "data": attr.label_list(allow_files = True),
        "runs": attr.int(),
        "jobs": attr.int(),
        "_lockstep": attr.label(default = Label("//:lockstep"), allow_single_file = True),
    },
)

def lockstep_test(name, spec, data = [], runs = 100, jobs = 1, tags = [], **attributes):
    """Tests a program against a timed model, with many seeds.

    Args:
      name: The test's name.
      spec: The spec's TOML file.
      data: The model, the program, and whatever else they need.
      runs: The number of seeds, over all shards.
      jobs: The number of runs at a time in each shard.
      tags: As for any test.
      **attributes: Those of any test, such as shard_count. `args` go to `lockstep test`.
    """
    _lockstep_test(
        name = name,
        spec = spec,
        data = data,
        runs = runs,
        jobs = jobs,
        tags = tags + (["cpu:%d" % jobs] if jobs > 1 else []),
        **attributes
    )

def lockstep_install():
    """The whole BUILD file of a repository that is an install's prefix."""
    native.filegroup(
        name = "lockstep",
        srcs = ["bin/lockstep"],
        data = native.glob(["lib/lockstep/*"]),
        visibility = ["//visibility:public"],
    )
