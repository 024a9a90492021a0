"""A header that is compiled once, with the flags that the toolchain gives to sources."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "CPP_COMPILE_ACTION_NAME")

def _precompiled_header(context):
    toolchain = context.attr._toolchain[cc_common.CcToolchainInfo]
    features = cc_common.configure_features(ctx = context, cc_toolchain = toolchain)
    action = {"feature_configuration": features, "action_name": CPP_COMPILE_ACTION_NAME}
    options = context.fragments.cpp
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = options.copts + options.cxxopts + context.attr.copts,
        use_pic = True,
    )
    compiler = cc_common.get_tool_for_action(**action)
    flags = cc_common.get_memory_inefficient_command_line(variables = variables, **action)

    # Both compilers look for NAME.gch beside a header that they are told to include.
    header = context.actions.declare_file(context.label.name + ".h")
    compiled = context.actions.declare_file(header.basename + ".gch")
    context.actions.write(header, "".join(["#include <%s>\n" % h for h in context.attr.headers]))
    command = [compiler] + [flag for flag in flags]
    if "clang" in compiler:
        # Clang would record a file by its full path, which Bazel takes for an undeclared header.
        command = ["/bin/sh", "-c", 'exec "$@" <"$0"', header.path] + command
        command += ["-fpch-instantiate-templates", "-x", "c++-header", "-"]
    else:
        command += ["-x", "c++-header", header.path]
    context.actions.run(
        executable = command[0],
        arguments = command[1:] + ["-o", compiled.path],
        env = dict(context.configuration.default_shell_env, PWD = "/proc/self/cwd"),
        inputs = depset([header], transitive = [toolchain.all_files]),
        outputs = [compiled],
        mnemonic = "Precompile",
    )
    return DefaultInfo(files = depset([header, compiled]))

precompiled_header = rule(
    _precompiled_header,
    fragments = ["cpp"],
    attrs = {
        "headers": attr.string_list(),
        "copts": attr.string_list(),
        "_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
)
