"""One archive of a library and all that it links statically, so that users need no other."""

def _static_library(context):
    archive = context.actions.declare_file(context.label.name)
    objects = []
    system_archives = []
    for part in context.attr.library[CcInfo].linking_context.linker_inputs.to_list():
        for library in part.libraries:
            objects.extend(library.pic_objects)
        system_archives.extend([flag for flag in part.user_link_flags if flag.startswith("-l:")])
    arguments = context.actions.args().add(archive).add_all(objects)
    context.actions.run(
        executable = context.executable._merge,
        arguments = [arguments.add_all(system_archives, uniquify = True)],
        inputs = objects,
        outputs = [archive],
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([archive]))

static_library = rule(
    _static_library,
    attrs = {
        "library": attr.label(providers = [CcInfo]),
        "_merge": attr.label(
            default = ":merge.sh",
            allow_single_file = True,
            executable = True,
            cfg = "exec",
        ),
    },
)
